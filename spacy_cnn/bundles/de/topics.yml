# The topics that cnn_aspect_topics starts from, each with example words. Model-written.
overall: Produkt, Artikel, Teil, Ware, Gerät, nichts für mich, Kauf, Fehlkauf, Erfahrung, Erlebnis, Aufenthalt, Besuch, Laden, Restaurant, Lokal, Ding, Marke, Hotel, App, Kleid, liebe, gefällt, toll, super, gut, schlecht, ausgezeichnet, hervorragend, klasse, top, perfekt, schrecklich, furchtbar, Katastrophe, glücklich, zufrieden, begeistert, enttäuscht, enttäuschend, empfehlen, empfehlenswert, Empfehlung, genossen, beste, schlechteste, fantastisch, wunderbar, zurückgeschickt, geht zurück, gerne wieder, nie wieder, in Ordnung, schade, Sterne, Finger weg, hasse, Problem, Beschwerden, kaufen, froh
staff: Personal, Mitarbeiter, Mitarbeiterin, Kellner, Kellnerin, Bedienung, Servicekraft, Angestellte, Rezeption, Rezeptionistin, Concierge, Geschäftsführer, Chef, Barkeeper, Gastgeber, Gastgeberin, Wirt, Türsteher, Crew, Team, Inhaber, Verkäufer, Verkäuferin, unfreundlich, freundlich, hilfsbereit, höflich, zuvorkommend, unhöflich, pampig
service: Service, Kundenservice, Kundendienst, Support, Kundenbetreuung, technischer Support, Hotline, Beratung, Zimmerservice, Garantie, Erstattung, Rückerstattung, Reklamation, Umtausch, Rückgaberecht, Kulanz
price: Preis, Preise, Kosten, Preis-Leistungs-Verhältnis, Preis-Leistung, Tarif, Gebühr, Gebühren, Rechnung, Geld, Abo, Aufpreis, teuer, überteuert, happig, günstig, preiswert, bezahlbar, Schnäppchen, Abzocke, Rabatt, Sonderangebot
delivery: Lieferung, Versand, Zustellung, Lieferzeit, Kurier, Paketbote, Zusteller, Sendung, Paket, Sendungsverfolgung, angekommen, geliefert, verschickt, zu spät geliefert
availability: Verfügbarkeit, Lagerbestand, ausverkauft, vergriffen, vorrätig, lieferbar, nicht verfügbar
pictures: Bild, Bilder, Foto, Fotos, Abbildung, wie abgebildet
packaging: Verpackung, Packung, Karton, Schachtel, verpackt, eingepackt
quality: Qualität, Verarbeitung, Bauweise, Haltbarkeit, Zuverlässigkeit, stabil, robust, wackelig, langlebig, zuverlässig, hochwertig, billig, minderwertig, kaputt, gebrochen, defekt, Schrott, auseinandergefallen, gut verarbeitet, schlecht verarbeitet, gerissen
performance: Leistung, Performance, Geschwindigkeit, Prozessor, funktioniert, funktionierte, läuft, schnell, langsam, ruckelt, stürzt ab, Abstürze, hängt sich auf, nutzlos
ease of use: Handhabung, Bedienbarkeit, Nutzung, einrichten, installieren, Installation, Aufbau, Montage, Oberfläche, Menüführung, Navigation, Anleitung, Bedienungsanleitung, einfach, kompliziert, intuitiv, umständlich, unübersichtlich, benutzerfreundlich, praktisch
size and fit: Größe, Passform, passt, sitzt, Länge, Breite, Schnitt, Maße, klein, groß, eng, knapp, weit, schlabberig, riesig, winzig, kurz, lang, breit, schmal, kastig, geräumig, fällt klein aus, fällt groß aus, größengerecht
comfort: Komfort, Tragekomfort, bequem, unbequem, komfortabel, kuschelig, kratzt, kratzig, drückt
look: Design, Stil, Optik, Aussehen, Look, Form, Gestaltung, schön, wunderschön, niedlich, hübsch, hässlich, schick, vorteilhaft, unvorteilhaft, altbacken, elegant, Hingucker, Komplimente
color: Farbe, Farben, Farbton, Muster, Aufdruck, verblasst, ausgeblichen
material: Material, Stoff, Baumwolle, Leder, Wolle, Spitzenstoff, Innenfutter, Strick, Polyester, Seide, Plastik, weich, dünn, steif, durchsichtig
weight: Gewicht, schwer, leicht, federleicht, sperrig, klobig, tragbar, handlich
screen: Bildschirm, Display, Monitor, Touchscreen, LCD, Auflösung
battery: Akku, Batterie, Akkulaufzeit, Ladegerät, aufladen, Ladekabel
sound: Klang, Ton, Sound, Audio, Lautsprecher, Lautstärke, Bass, Klangqualität, Tonqualität, Mikrofon
software: Software, Firmware, Betriebssystem, Update, Programm
internet: Internet, WLAN, Wifi, Netz, Verbindung, Signal, Internetzugang, Internetverbindung
food: Essen, Speisen, Gericht, Gerichte, Küche, Speisekarte, Abendessen, Mittagessen, Nachtisch, Dessert, Vorspeise, Hauptgang, Pizza, Nudeln, Steak, Schnitzel, Fleisch, Hähnchen, Fisch, Salat, Suppe, Sushi, Burger, Pommes, Brot, Portionen, Geschmack, lecker, köstlich, fad, versalzen
breakfast: Frühstück, Frühstücksbuffet, Buffet, kontinentales Frühstück
drinks: Getränke, Wein, Bier, Cocktail, Kaffee, Tee, Bar, Weinkarte
atmosphere: Atmosphäre, Ambiente, Deko, Stimmung, Flair, Musik, Einrichtung, gemütlich
location: Lage, gelegen, Standort, Viertel, Gegend, Umgebung, fußläufig, zentral, Anbindung
room: Zimmer, Suite, Schlafzimmer, Doppelzimmer, Unterkunft, Apartment, Ferienwohnung
bed: Bett, Betten, Matratze, Kissen, Kopfkissen, Laken, Bettwäsche, Bettdecke
bathroom: Bad, Badezimmer, Dusche, Toilette, WC, Klo, Badewanne, Handtücher, Waschbecken, Pflegeprodukte
cleanliness: Sauberkeit, Hygiene, Zimmerreinigung, Reinigung, sauber, schmutzig, dreckig, blitzsauber, Flecken, Staub, Schimmel, Geruch, Gestank
noise: Lärm, Geräusche, laut, ruhig, leise, hellhörig, Schallschutz, Wände
heating and cooling: Klimaanlage, Klima, Heizung, Heizkörper, Lüftung, Thermostat, Temperatur
view: Aussicht, Ausblick, Blick, Meerblick, Panorama
parking: Parkplatz, Parkplätze, parken, Parkhaus, Tiefgarage, Garage, Parkservice
booking and check-in: Check-in, Checkin, einchecken, Check-out, Checkout, auschecken, Buchung, Reservierung
waiting time: Wartezeit, Wartezeiten, warten, gewartet, Schlange, Warteschlange, Warteschleife, Verspätung, Verzögerung
teaching: Dozent, Dozentin, Lehrer, Lehrerin, Professor, Kursleiter, Tutor, Vorlesung, Unterricht, Lehre
