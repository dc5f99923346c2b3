# The topics that cnn_aspect_topics starts from, each with example words. Model-written.
overall: produit, article, pas pour moi, hâte, achat, expérience, séjour, endroit, lieu, adresse, établissement, marque, hôtel, restaurant, resto, appli, application, robe, adore, aime, aimé, super, génial, top, bien, bon, mauvais, excellent, parfait, nul, horrible, catastrophe, content, contente, ravi, ravie, satisfait, satisfaite, déçu, déçue, décevant, déception, recommande, déconseille, apprécié, sympa, meilleur, pire, formidable, merveilleux, renvoyé, retour, reviendrai, reviendrons, correct, préféré, dommage, étoiles, à éviter, à fuir, déteste, problème, souci, rien à redire, acheter, bof
staff: personnel, équipe, serveur, serveuse, serveurs, employé, réceptionniste, réception, accueil, concierge, responsable, gérant, direction, barman, hôte, hôtesse, portier, équipage, patron, patronne, propriétaire, vendeuse, caissière, impoli, aimable, serviable, poli, courtois, souriant, accueillant
service: service, service client, service clientèle, service après-vente, sav, assistance, support, support technique, hotline, conseiller, service en chambre, garantie, remboursement, politique de retour
price: prix, coût, rapport qualité prix, rapport qualité/prix, tarif, tarifs, addition, facture, supplément, argent, abonnement, cher, chère, hors de prix, coûteux, abordable, bon marché, bonne affaire, réduction, remise, promo, soldes
delivery: livraison, expédition, envoi, livreur, transporteur, colis, suivi, point relais, livré, expédié, reçu, en retard
availability: disponibilité, stock, épuisé, rupture, rupture de stock, indisponible
pictures: photo, photos, image, visuel, conforme à la photo
packaging: emballage, paquet, boîte, carton, conditionnement, emballé
quality: qualité, qualité de fabrication, fabrication, finition, solidité, fiabilité, solide, robuste, fragile, fiable, bas de gamme, camelote, cassé, défectueux, en panne, ne fonctionne plus, bien fait, mal fini, déchiré
performance: performance, performances, vitesse, puissance, processeur, fonctionne, marche, fonctionnement, efficace, rapide, lent, rame, plante, bug, se fige, inutile
ease of use: utilisation, prise en main, configuration, installer, installation, montage, monter, interface, ergonomie, navigation, notice, mode d'emploi, facile, difficile, intuitif, compliqué, pratique
size and fit: taille, pointure, dimensions, longueur, largeur, coupe, petit, grand, serré, moulant, ample, énorme, minuscule, court, long, large, étroit, taille petit, taille grand, taille bien
comfort: confort, confortable, inconfortable, douillet, agréable à porter, gratte, irrite
look: design, style, look, aspect, esthétique, apparence, forme, beau, belle, joli, jolie, mignon, magnifique, moche, stylé, flatteur, démodé, élégant, compliments
color: couleur, couleurs, coloris, teinte, motif, imprimé, délavé
material: matière, matériau, tissu, coton, cuir, laine, dentelle, doublure, maille, polyester, soie, plastique, doux, fin, transparent, rigide
weight: poids, lourd, lourde, léger, encombrant, transportable, légèreté
screen: écran, affichage, moniteur, écran tactile, dalle, lcd, résolution
battery: batterie, autonomie, chargeur, charge, recharge, piles
sound: son, audio, haut-parleur, enceinte, volume, basses, qualité sonore, micro
software: logiciel, firmware, système d'exploitation, mise à jour, maj, programme
internet: internet, wifi, wi-fi, sans fil, connexion, réseau, signal, débit, accès internet
food: nourriture, cuisine, repas, plat, plats, carte, menu, dîner, déjeuner, dessert, entrée, pizza, pâtes, viande, entrecôte, poulet, poisson, salade, soupe, sushis, burger, frites, pain, portions, cuisson, goût, saveur, délicieux, savoureux, fade, copieux
breakfast: petit déjeuner, petit-déjeuner, petit déj, petit dej, buffet, viennoiseries
drinks: boissons, vin, vins, carte des vins, bière, cocktail, café, thé, apéritif, bar
atmosphere: ambiance, atmosphère, cadre, décor, déco, décoration, musique, mobilier
location: emplacement, situation, localisation, situé, bien placé, quartier, environs, à deux pas, centre-ville, central
room: chambre, chambres, suite parentale, logement, hébergement, appartement, studio
bed: lit, literie, matelas, oreiller, oreillers, draps, couette, linge de lit
bathroom: salle de bain, salle de bains, sdb, douche, toilettes, wc, baignoire, serviettes, lavabo, sanitaires, produits de toilette
cleanliness: propreté, ménage, nettoyage, hygiène, propre, sale, crasseux, taches, poussière, moisissures, odeur
noise: bruit, bruits, bruyant, bruyante, calme, silencieux, insonorisation, isolation phonique, cloisons
heating and cooling: climatisation, clim, climatiseur, chauffage, radiateur, thermostat, température
view: vue, panorama, paysage, vue mer
parking: parking, stationnement, voiturier, garage, se garer
booking and check-in: check-in, check in, check-out, check out, enregistrement, remise des clés, réservation, réserver
waiting time: attente, temps d'attente, file d'attente, queue, attendre, attendu, patienter, retard
teaching: professeur, prof, enseignant, formateur, formatrice, tuteur, cours, leçon, enseignement, pédagogie
