# The topics that cnn_aspect_topics starts from, each with example words. Model-written.
overall: prodotto, articolo, capo, non fa per me, non vedo l'ora di usarlo, non mi ha convinto, acquisto, esperienza, soggiorno, posto, locale, struttura, cosa, marca, hotel, albergo, app, applicazione, vestito, adoro, amo, mi piace, piaciuto, ottimo, buono, scarso, eccellente, stupendo, top, perfetto, terribile, pessimo, orribile, contento, felice, soddisfatto, soddisfatta, deluso, delusione, deludente, consiglio, consigliato, sconsiglio, bene, migliore, peggiore, fantastico, meraviglioso, restituito, restituire, torneremo, mai più, discreto, preferito, peccato, stelle, da evitare, odio, problema, lamentele, reclami, comprare
staff: personale, staff, dipendenti, addetto, addetta, cameriere, cameriera, camerieri, commesso, commessa, cassiera, receptionist, reception, concierge, direttore, responsabile, gestore, barista, host, hostess, portiere, equipaggio, titolare, proprietario, scortese, maleducato, gentile, simpatico, premuroso, cordiale, cortese, sgarbato
service: servizio, servizio clienti, assistenza, assistenza clienti, supporto, call center, assistenza tecnica, post vendita, servizio in camera, garanzia, rimborso, storno, politica di reso
price: prezzo, prezzi, costo, costi, rapporto qualità prezzo, qualità-prezzo, tariffa, supplemento, commissione, conto, bolletta, canone, promozione, soldi, abbonamento, caro, carissimo, costoso, economico, conveniente, a buon mercato, affare, vale la spesa, sconto, saldi
delivery: consegna, spedizione, spese di spedizione, corriere, fattorino, rider, spedizioniere, poste, pacco, tracking, tracciamento, tempi di consegna, arrivato, spedito, consegnato in ritardo
availability: disponibilità, scorte, magazzino, esaurito, non disponibile, terminato, introvabile
pictures: foto, fotografia, fotografie, immagine, immagini, come in foto
packaging: imballaggio, imballo, confezione, scatola, involucro, sigillo, imballato, confezionato
quality: qualità, costruzione, fattura, finiture, rifiniture, durata nel tempo, affidabilità, resistente, robusto, solido, fragile, duraturo, affidabile, scadente, bassa qualità, rotto, spezzato, difetto, difettoso, ha smesso di funzionare, guasto, ben fatto, fatto male, scucito
performance: prestazioni, performance, velocità, processore, potenza, funziona, funzionato, funzionamento, veloce, lento, lag, si chiude da sola, si blocca, si impalla, crash, inutile
ease of use: uso, utilizzo, usabilità, configurazione, configurare, installare, installazione, montaggio, montare, interfaccia, navigazione, istruzioni, manuale, facile, difficile, intuitivo, macchinoso, pratico
size and fit: taglia, taglie, misura, misure, dimensioni, vestibilità, calzata, veste, calza, lunghezza, larghezza, taglio, piccolo, grande, stretto, aderente, largo, abbondante, enorme, minuscolo, corto, lungo, veste poco, veste grande, taglia giusta
comfort: comfort, comodità, comodo, scomodo, confortevole, pizzica, prude, fa male, stringe
look: design, stile, linea, aspetto, estetica, forma, bello, carino, grazioso, brutto, moderno, valorizza, non dona, antiquato, elegante, complimenti
color: colore, colori, tinta, tonalità, fantasia, stampa, sbiadito, stinge
material: materiale, tessuto, stoffa, cotone, pelle, lana, pizzo, fodera, maglina, poliestere, viscosa, seta, morbido, sottile, trasparente, ruvido
weight: peso, pesa, pesante, leggero, leggerissimo, ingombrante, facile da trasportare
screen: schermo, display, pannello, monitor, touch, touchscreen, lcd, risoluzione
battery: batteria, autonomia, durata della batteria, pila, caricatore, caricabatterie, carica, ricarica
sound: suono, audio, altoparlante, altoparlanti, cassa bluetooth, speaker, volume, bassi, qualità del suono, microfono
software: software, firmware, sistema operativo, aggiornamento, programma
internet: internet, wifi, wi-fi, wireless, connessione, rete, segnale, copertura, fibra
food: cibo, cucina, piatto, piatti, menu, menù, pasto, cena, pranzo, dolce, dessert, antipasti, primi, secondi, contorno, panino, pizza, pasta, carne, pollo, pesce, risotto, frittura, insalata, zuppa, sushi, hamburger, pane, porzioni, sapore, condimento, delizioso, squisito, gustoso, saporito, insipido
breakfast: colazione, prima colazione, colazioni, buffet, brunch
drinks: bevande, bibite, vino, birra, cocktail, drink, spritz, amaro, succo, spremuta, caffè, cappuccino, tè, bar
atmosphere: ambiente, atmosfera, clima, arredamento, arredi, accogliente, intimo, musica, mobilio
location: posizione, ubicazione, situato, quartiere, zona, dintorni, vicino a tutto, a piedi, centrale
room: camera, camere, stanza, stanze, suite, sistemazione, alloggio, appartamento, bungalow
bed: letto, letti, materasso, cuscino, cuscini, lenzuola, biancheria da letto, piumone
bathroom: bagno, bagni, toilette, wc, doccia, box doccia, water, bidet, vasca, asciugamani, lavandino, set di cortesia
cleanliness: pulizia, pulizie, igiene, pulito, sporco, sporcizia, lurido, sudicio, macchie, polvere, muffa, odore, puzza
noise: rumore, rumori, rumoroso, chiasso, baccano, silenzioso, tranquillo, insonorizzazione, pareti
heating and cooling: aria condizionata, condizionatore, climatizzatore, climatizzazione, riscaldamento, termosifone, stufa, termostato, temperatura
view: vista, veduta, panorama, paesaggio
parking: parcheggio, parcheggi, parcheggiare, garage, posto auto, posteggio
booking and check-in: check-in, check in, checkin, checkout, check out, check-out, prenotazione, appuntamento, prenotare
waiting time: attesa, tempi di attesa, fila, coda, aspettare, aspettato, atteso, ritardo
teaching: insegnante, professore, professoressa, prof, maestra, istruttore, formatore, docente, tutor, lezione, lezioni, insegnamento, didattica
