# The topics that cnn_aspect_topics starts from, each with example words. Model-written.
overall: product, item, piece, not for me, can't wait, can't wait to wear it, didn't work for me, purchase, experience, stay, place, thing, brand, hotel, app, dress, love, like, great, good, bad, excellent, amazing, awesome, perfect, terrible, awful, horrible, happy, pleased, satisfied, disappointed, disappointing, recommend, enjoyed, nice, best, worst, fantastic, wonderful, returned, returning, return, back, again, fine, favorite, sad, stars, avoid, hate, problem, issue, complaints, buy, wanted, glad
staff: staff, waiter, waitress, server, employee, receptionist, reception, front desk, desk, concierge, manager, management, bartender, host, hostess, doorman, crew, personnel, owner, clerk, rude, friendly, helpful, polite, courteous, unhelpful
service: service, customer service, support, customer support, tech support, agent, room service, warranty, refund, return policy
price: price, cost, value, rate, fee, bill, deal, money, subscription, priced, expensive, overpriced, pricey, affordable, inexpensive, bargain, worth, discount, sale
delivery: delivery, shipping, courier, shipment, parcel, tracking, arrived, shipped, late
availability: availability, stock, sold out, out of stock, unavailable
pictures: picture, photo, image, as pictured
packaging: packaging, package, box, packing, packaged
quality: quality, build quality, construction, workmanship, durability, reliability, sturdy, flimsy, durable, reliable, cheap, cheaply, broke, broken, defective, stopped working, fell apart, well made, poorly made, ripped
performance: performance, speed, processor, works, worked, work, working, fast, slow, lag, crashes, freezes, useless
ease of use: use, setup, set up, install, installation, assembly, assemble, interface, navigation, instructions, manual, easy, difficult, intuitive, confusing, convenient
size and fit: size, sizing, fit, fits, length, width, cut, small, big, large, tight, snug, loose, baggy, huge, tiny, short, long, wide, narrow, boxy, oversized, roomy, runs small, runs large, true to size
comfort: comfort, comfortable, uncomfortable, comfy, cozy, itchy, scratchy
look: design, style, look, looks, appearance, shape, styling, beautiful, cute, pretty, gorgeous, ugly, stylish, flattering, unflattering, frumpy, elegant, compliments
color: color, colour, shade, pattern, print, faded
material: material, fabric, cotton, leather, wool, lace, lining, knit, polyester, silk, soft, thin, sheer, stiff, see through
weight: weight, heavy, lightweight, bulky, portable, portability
screen: screen, display, monitor, touchscreen, lcd, resolution
battery: battery, battery life, charger, charging
sound: sound, audio, speaker, volume, bass, sound quality, microphone
software: software, firmware, operating system, update, program
internet: internet, wifi, wi-fi, wireless, connection, signal, internet access
food: food, meal, dish, menu, dinner, lunch, dessert, appetizer, pizza, pasta, steak, chicken, fish, salad, soup, sushi, burger, bread, portions, taste, flavor, delicious, tasty, bland
breakfast: breakfast, buffet, continental breakfast
drinks: drinks, wine, beer, cocktail, coffee, tea, bar
atmosphere: atmosphere, ambience, ambiance, decor, vibe, music, furnishings
location: location, located, neighborhood, area, situated, walking distance, central
room: room, suite, bedroom, accommodation, apartment
bed: bed, mattress, pillow, sheets, bedding, linen
bathroom: bathroom, shower, toilet, bath, tub, towels, sink, toiletries
cleanliness: cleanliness, housekeeping, cleaning, clean, dirty, filthy, spotless, stains, dust, smell, odor
noise: noise, noisy, loud, quiet, soundproofing, walls
heating and cooling: air conditioning, air conditioner, ac, a/c, heating, heater, thermostat, temperature
view: view, scenery
parking: parking, valet, garage, valet parking
booking and check-in: check-in, check in, checkin, checkout, check out, check-out, booking, reservation
waiting time: wait, queue, waiting, delay, waited
teaching: instructor, teacher, professor, lecturer, tutor, lecture, lesson, teaching
