# What people call a topic, and the words of remarks on it. Model-written.
# A topic that a user names takes the words of the entry with its name, and of any entry that follows a +.
staff, employees, personnel, team, crew: waiter, waitress, waitstaff, wait staff, server, host, hostess, receptionist, reception, front desk, concierge, manager, owner, bartender, barista, cashier, clerk, porter, doorman, assistant, salesman, attendant, steward, worker, rude, polite, friendly, courteous, attentive, inattentive, unhelpful, helpful, welcoming, attitude, manners, ignored us, professional, unprofessional, greeted, accommodating, arrogant, smile
service: +staff, +waiting time, +customer support, served, serving, seated, table service, room service, prompt, hospitality, treated us, took our order, forgot our order, rushed us
customer support, customer service, support, customer care, tech support, technical support, helpdesk, after-sales: +warranty, agent, representative, rep, helpline, hotline, call centre, chatbot, live chat, ticket, on hold, called them, phone call, call back, no reply, no response, technician, techs, contacted them, spoke to, hung up, supervisor, emailed them, refused to help
warranty, repairs, guarantee: repair, repair shop, service centre, extended warranty, sent it back, send it in, replacement, covered, rma, depot
waiting time, waiting, wait, queues, delays: waited, queue, long line, delay, took forever, took ages, slow service, waiting list, kept waiting, backlog
communication, information: informed, explained, explanation, updates, told, listened, letter, notice, notified, kept in the dark, advice, leaflet
price, cost, pricing, value, value for money, fares, rates: +fees, priced, expensive, overpriced, pricey, affordable, inexpensive, bargain, rip-off, costly, good deal, budget, discount, sale price, cheaper, price tag, dollars, bucks, worth the money, fare
fees, charges: fee, surcharge, overdraft fee, late fee, commission, penalty, hidden costs, overcharged, interest rate
billing, payment, payments: bill, invoice, charged twice, statement, receipt, credit card, direct debit, autopay, transaction, declined, wallet, cash, overcharged
subscription, membership: renewal, free trial, paywall, premium plan, unsubscribe, auto renew, monthly plan
returns, refunds: refund, return policy, exchange, money back, return label, store credit, reimbursed
cancellations: cancelled, cancel, no-show, called off
booking, reservations, appointments, scheduling: reservation, booked, appointment, slot, rescheduled, confirmation, overbooked
check-in, arrival: check in, checked in, check-out, registration, boarding pass, key card
delivery, shipping: courier, shipment, parcel, tracking, shipped, dispatch, delivered, arrived late, postage, delivery driver, never arrived
packaging: package, box, packing, wrapping, bubble wrap, carton, sealed, bag, container
availability, stock: sold out, out of stock, unavailable, restock, shortage, back order
orders, order accuracy: wrong item, missing items, incomplete order, substitution, mixed up order
selection, choice, variety, range: options, assortment, limited choice, catalogue
quality, build quality, build, construction: +durability, workmanship, well made, poorly made, cheaply made, flimsy, solid, craftsmanship, plastic, chassis, casing, hinge, stitching, seams
durability, reliability: durable, sturdy, broke, broken, fell apart, stopped working, died, defective, faulty, cracked, ripped, wore out, lasted, reliable, malfunction
performance, speed: processor, cpu, fast, slow, lag, sluggish, boot time, startup, loads quickly, responsive, powerful, multitasking, ram, runs smoothly
bugs, crashes, stability, errors: bug, crash, glitch, freezes, error message, hangs, blue screen, shuts down, restarts, buggy
ease of use, usability: user friendly, easy to use, intuitive, confusing, complicated, learning curve, simple, navigate, convenient
interface, ui, layout: menus, buttons, icons, dark mode, font, navigation, dashboard, home page, tabs
setup, installation, assembly: set up, install, assemble, put together, configure, screws, mounting, +instructions
instructions, documentation, manual: guide, directions, tutorial, diagram
software, apps: operating system, os, windows, program, application, firmware, drivers, update, bloatware, browser, antivirus, office suite
website, site: web page, online portal, links, checkout page
login, account, sign-in: log in, password, sign up, verification code, locked out, username, suspended, banned
notifications, alerts: reminder, push notification, badge
ads, advertising: adverts, commercials, pop-ups, spam, sponsored, marketing emails
privacy: personal data, tracking me, permissions, data collection, consent, confidential
security, fraud: scam, hacked, stolen, theft, unauthorised, phishing, breach, virus
safety: unsafe, dangerous, hazard, injury, accident, reckless, caught fire, choking
design, look, style, appearance, aesthetics: looks, stylish, sleek, elegant, ugly, beautiful, cute, pretty, shape, finish, flattering, frumpy
colour, color: shade, pattern, print, faded, hue, dye, red, blue, green, pink
size, sizing, fit: too small, too big, tight, loose, snug, baggy, runs large, runs small, oversized, true to size, width, narrow, roomy, +length
length: too long, too short, hem, inseam, cropped
material, fabric: cotton, leather, wool, polyester, silk, lace, lining, knit, denim, sheer, see-through, itchy, scratchy, pilling, soft
comfort: comfortable, uncomfortable, comfy, cushioning, padding, ergonomic, blisters, aches
weight, portability: heavy, lightweight, light, bulky, portable, carry around, compact
battery, battery life: batteries, holds a charge, drains, discharges, recharge, runtime, hours unplugged, battery lasts
charger, charging, power supply: adapter, power cord, cable, plug, charging port, power brick, power button
screen, display, monitor: touchscreen, lcd, oled, resolution, brightness, glare, pixels, viewing angles, retina, picture quality, contrast, flickers, matte, backlit display, dim
keyboard, keypad: keys, spacebar, typing, type on, number pad, backlit keyboard, function keys, enter key, keystrokes
mouse, trackpad, touchpad: mousepad, track pad, touch pad, cursor, pointer, mouse button, click, scroll wheel, gestures, trackball
sound, audio, speakers: volume, bass, treble, microphone, headphones, tinny, sound quality, stereo
camera, photos: webcam, lens, zoom, autofocus, flash, selfie, video recording, megapixels, blurry
graphics, visuals: gpu, video card, frame rate, textures, animation, art style
storage, memory: hard drive, disk, ssd, gigabytes, sd card, dvd drive
ports, connectors: usb, hdmi, jack, socket, outlet, slot, ethernet
internet, wifi, connectivity, connection, network: wi-fi, wireless, signal, bluetooth, broadband, router, coverage, disconnects, pairing
overheating, cooling: fan, gets hot, heat, vents
food, meals, cuisine, dishes, catering: +taste, +portions, +breakfast, +desserts, menu, appetizer, starter, entree, main course, specials, pizza, pasta, steak, chicken, beef, pork, lamb, duck, fish, seafood, shrimp, salmon, crab, salad, soup, sushi, rolls, burger, fries, sandwich, bread, cheese, rice, noodles, dumplings, curry, tacos, sauce, vegetables, fruit, snacks, toppings, chef, cooked, overcooked, undercooked, ingredients, indian food, chinese food, italian food, vegetarian
taste, flavour, flavor: delicious, tasty, bland, yummy, salty, spicy, greasy, stale, fresh, soggy, seasoned, tasteless, inedible, crispy, tender
portions, portion size: servings, helpings, left hungry
breakfast, brunch: buffet, eggs, bacon, toast, cereal, pastries, bagel, pancakes, omelette
desserts: cake, ice cream, chocolate, pudding, pie, cookies
drinks, beverages: +coffee, wine, wine list, beer, ale, cocktail, martini, margarita, mojito, sangria, champagne, whisky, vodka, gin, sake, liquor, alcohol, spirits, soda, juice, lemonade, smoothie, bottle of wine, on tap
coffee, tea: espresso, latte, cappuccino
atmosphere, ambience, ambiance, vibe, environment: +decor, music, band, dj, lighting, setting, mood, cozy, romantic, lively, relaxed, laid-back, intimate, trendy, charming, casual, scene, crowd, dining room, patio, garden, cramped, noisy, quiet, beautiful place
decor, furnishings, interior design: decoration, interior, furniture, wallpaper, artwork, dated, shabby, renovated
crowding, space: crowded, packed, busy, cramped, spacious, overcrowded
location, neighbourhood, area: located, situated, walking distance, central, close to, downtown, nearby, far from
view, views: scenery, skyline, overlooking, sea view
room, rooms, accommodation: suite, bedroom, apartment, cabin, closet, minibar, balcony
bed, beds, bedding: mattress, pillow, sheets, linen, duvet, blanket
bathroom, toilets, restrooms: shower, toilet, bath, tub, towels, sink, toiletries, washroom, hot water, water pressure
cleanliness, hygiene, cleaning, housekeeping: clean, dirty, filthy, spotless, stains, dust, mould, grime, sticky, cockroaches, bed bugs, litter, rubbish
smell, odour, scent: stink, fragrance, musty, smoke, aroma
noise: noisy, loud, quiet, soundproofing, thin walls, could hear, rattle, squeak, buzzing
temperature, air conditioning, heating: ac, air conditioner, heater, thermostat, radiator, freezing, stuffy, ventilation
facilities, amenities: pool, gym, spa, sauna, lift, elevator, laundry, playground, lockers, equipment
parking: car park, valet, garage, parking space
accessibility: wheelchair, ramp, disabled access, stairs, screen reader
opening hours, hours: closed, closes early, open late, weekends
seats, seating: chair, legroom, recline, armrest, headrest, sofa, bench, tables
luggage, baggage: suitcase, lost bag, carry-on, overhead bin
punctuality: on time, late, delayed, missed connection, timetable
drivers, driver: chauffeur, cabbie, driving, rider
navigation, maps, gps: route, directions, satnav, detour
engine: horsepower, acceleration, torque, transmission, gearbox, clutch, turbo
handling, ride: steering, suspension, brakes, cornering, tyres
fuel economy, mileage: mpg, gas mileage, fuel, petrol, consumption
entertainment, activities: tv, movies, games, shows, things to do, bored
story, plot, writing: characters, ending, dialogue, narrative, storyline, author, chapters
gameplay: controls, levels, combat, missions, quests, difficulty, multiplayer, mechanics
doctors, nurses, clinicians, medical staff: consultant, surgeon, gp, physician, midwife, therapist, dentist, vet
treatment, care: diagnosis, surgery, therapy, procedure, examination, pain relief, aftercare, discharge
medication, medicine: prescription, tablets, pills, dose, pharmacy, side effects, drugs
teaching, teachers, instructors: professor, lecturer, tutor, lecture, lesson, trainer, coach
course content, curriculum, coursework: syllabus, assignments, homework, exams, quizzes, modules, grading
pay, salary, compensation, benefits: wages, bonus, raise, underpaid, pension, perks
management, leadership: boss, managers, executives, micromanagement, supervisor
workload, work-life balance: overtime, shifts, burnout, long hours, understaffed, remote work
career, training: promotion, growth, progression, onboarding, mentoring
overall: product, item, purchase, experience, place, thing, brand, company, restaurant, hotel, shop, computer, laptop, phone, device, machine, recommend, love it, disappointed, waste of money, never again, dinner, lunch, visit, bar
