# The topics that cnn_aspect_topics starts from, each with example words. Model-written.
overall: product, artikel, kledingstuk, niks voor mij, kan niet wachten om te dragen, overtuigt niet, aankoop, ervaring, verblijf, plek, zaak, ding, merk, hotel, app, applicatie, jurk, kleedje, dol op, blij mee, leuk, geweldig, goed, slecht, uitstekend, fantastisch, top, perfect, vreselijk, waardeloos, verschrikkelijk, drama, tevreden, ontevreden, teleurgesteld, teleurstelling, tegenvaller, aanrader, aanraden, afrader, genoten, prima, beste, slechtste, super, prachtig, teruggestuurd, retour, komen terug, voor herhaling vatbaar, oké, favoriet, jammer, sterren, vermijden, nooit meer, probleem, minpunt, klachten, kopen
staff: personeel, ober, serveerster, obers, kelner, medewerker, medewerkster, medewerkers, receptionist, receptioniste, receptie, conciërge, bedrijfsleider, manager, directie, barman, gastheer, gastvrouw, stewardess, portier, bemanning, eigenaar, uitbater, verkoopster, onbeschoft, onvriendelijk, bot, vriendelijk, aardig, attent, beleefd, behulpzaam, chagrijnig
service: service, bediening, dienstverlening, klantenservice, klantendienst, helpdesk, ondersteuning, technische dienst, dienst na verkoop, roomservice, garantie, terugbetaling, retourbeleid
price: prijs, prijzen, kosten, prijs-kwaliteitverhouding, prijs kwaliteit, tarief, toeslag, rekening, factuur, aanbieding, geld, abonnement, duur, prijzig, peperduur, goedkoop, voordelig, betaalbaar, koopje, het geld waard, korting, uitverkoop, solden
delivery: levering, bezorging, verzending, levertijd, bezorger, koerier, vervoerder, pakket, pakketje, track en trace, bezorgd, geleverd, verzonden, te laat
availability: beschikbaarheid, voorraad, op voorraad, uitverkocht, niet op voorraad, niet leverbaar, niet beschikbaar
pictures: foto, foto's, afbeelding, plaatje, zoals op de foto
packaging: verpakking, doos, doosje, verpakkingsmateriaal, karton, verpakt, ingepakt
quality: kwaliteit, bouwkwaliteit, makelij, afwerking, duurzaamheid, betrouwbaarheid, stevig, degelijk, robuust, gammel, betrouwbaar, rommel, slechte kwaliteit, ging kapot, kapot, stuk, defect, doet het niet meer, afgebroken, goed gemaakt, slecht gemaakt, naad los
performance: prestaties, snelheid, processor, vermogen, werkt, werkte, werking, snel, traag, langzaam, hapert, crasht, loopt vast, blijft hangen, onbruikbaar
ease of use: gebruik, gebruiksgemak, gebruiksvriendelijk, instellingen, instellen, installeren, installatie, montage, in elkaar zetten, interface, navigatie, gebruiksaanwijzing, handleiding, makkelijk, eenvoudig, moeilijk, intuïtief, onoverzichtelijk, handig
size and fit: maat, maatvoering, formaat, afmetingen, past, pasvorm, lengte, breedte, snit, klein, groot, strak, krap, los, wijd, enorm, piepklein, kort, lang, smal, ruim, valt klein, valt groot, valt op maat
comfort: comfort, draagcomfort, comfortabel, zit lekker, oncomfortabel, knelt, kriebelt, schuurt
look: design, ontwerp, stijl, uiterlijk, uitstraling, vormgeving, vorm, mooi, schattig, beeldig, lelijk, modern, flatteus, staat goed, staat niet, ouderwets, elegant, complimenten
color: kleur, kleuren, tint, print, dessin, patroon, verkleurd, vaal, geeft af
material: materiaal, stof, stofje, katoen, leer, leder, wol, kant, voering, gebreid, polyester, zijde, zacht, dun, doorschijnend, stug, schijnt door
weight: gewicht, weegt, zwaar, licht, lichtgewicht, lomp, handzaam, draagbaarheid
screen: scherm, beeldscherm, display, monitor, touchscreen, aanraakscherm, lcd, resolutie
battery: batterij, accu, batterijduur, accuduur, batterijen, oplader, lader, opladen
sound: geluid, audio, luidspreker, speaker, speakers, volume, bas, geluidskwaliteit, microfoon
software: software, firmware, besturingssysteem, update, programma
internet: internet, wifi, wi-fi, draadloos, verbinding, signaal, bereik, dekking, glasvezel
food: eten, keuken, gerecht, gerechten, menukaart, menu, maaltijd, diner, lunch, dessert, toetje, nagerecht, voorgerecht, hoofdgerecht, tapas, pizza, pasta, vlees, kip, vis, rijst, friet, salade, soep, sushi, hamburger, brood, porties, smaak, heerlijk, lekker, smakelijk, smakeloos
breakfast: ontbijt, ontbijtbuffet, buffet, continentaal ontbijt
drinks: drankjes, dranken, drinken, wijn, bier, biertje, pintje, cocktail, frisdrank, koffie, thee, bar
atmosphere: sfeer, ambiance, inrichting, interieur, aankleding, gezellig, knus, muziek, meubilair
location: locatie, ligging, gelegen, buurt, wijk, omgeving, op loopafstand, centraal
room: kamer, kamers, hotelkamer, suite, slaapkamer, accommodatie, appartement
bed: bed, bedden, matras, kussen, kussens, lakens, beddengoed, dekbed
bathroom: badkamer, sanitair, toilet, wc, douche, douchekop, bad, ligbad, handdoeken, wastafel, toiletartikelen
cleanliness: schoonmaak, netheid, hygiëne, schoon, proper, vies, vuil, smerig, brandschoon, vlekken, stoffig, stank
noise: lawaai, herrie, geluidsoverlast, lawaaierig, gehorig, stil, rustig, geluidsisolatie, muren
heating and cooling: airco, airconditioning, klimaatbeheersing, ventilatie, verwarming, radiator, kachel, thermostaat, temperatuur
view: uitzicht, zeezicht, zicht, landschap
parking: parkeren, parkeerplaats, parking, parkeergelegenheid, parkeerterrein, parkeergarage, valet
booking and check-in: inchecken, check-in, check in, checkin, uitchecken, checkout, check-out, reservering, reservatie, reserveren, boeking, boeken
waiting time: wachten, wachttijd, wachtrij, rij, gewacht, vertraging, duurde lang, aanschuiven
teaching: docent, docente, leraar, lerares, leerkracht, instructeur, mentor, les, lessen, onderwijs
