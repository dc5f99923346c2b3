staff: receptionist, waiter, manager
food: breakfast, coffee, dinner
sleep: bed, pillow, noise
connection: wifi, internet, signal
