# The topics that cnn_aspect_topics starts from, each with example words. Model-written.
overall: producto, artículo, prenda, no es para mí, deseando estrenarlo, no me convence, compra, experiencia, estancia, sitio, lugar, cosa, marca, hotel, app, aplicación, vestido, encanta, encantó, gusta, gustó, genial, bueno, malo, excelente, increíble, estupendo, perfecto, terrible, pésimo, horrible, fatal, contento, contenta, encantados, satisfecho, decepcionado, decepción, decepcionante, recomiendo, recomendable, disfrutamos, bien, mejor, peor, fantástico, maravilloso, devuelto, devolver, volveremos, repetiremos, correcto, favorito, pena, estrellas, evitar, odio, problema, pega, quejas, comprar
staff: personal, camarero, camarera, camareros, mesero, mozo, empleado, recepcionista, recepción, conserje, encargado, gerente, dirección, barman, anfitrión, azafata, portero, tripulación, dueño, dependienta, trato, borde, maleducado, grosero, amable, simpático, atento, educado, antipático
service: servicio, atención, atención al cliente, soporte, servicio técnico, posventa, agente, servicio de habitaciones, garantía, reembolso, política de devoluciones
price: precio, precios, coste, costo, relación calidad precio, tarifa, comisión, cuenta, factura, oferta, dinero, suscripción, caro, carísimo, barato, económico, asequible, ganga, chollo, vale la pena, descuento, rebajas
delivery: entrega, envío, reparto, repartidor, mensajero, transportista, paquete, seguimiento, llegó, enviado, tarde
availability: disponibilidad, stock, existencias, agotado, sin stock, no disponible
pictures: foto, fotos, fotografía, imagen, como en la foto
packaging: embalaje, envase, caja, empaque, envoltorio, embalado, empaquetado
quality: calidad, calidad de construcción, fabricación, acabados, durabilidad, fiabilidad, resistente, robusto, endeble, duradero, fiable, cutre, mala calidad, se rompió, roto, defectuoso, dejó de funcionar, se estropeó, bien hecho, mal hecho, descosido
performance: rendimiento, velocidad, procesador, potencia, funciona, funcionó, funcionamiento, rápido, lento, lag, se cierra, se cuelga, se traba, inútil
ease of use: uso, manejo, configuración, configurar, instalar, instalación, montaje, montar, interfaz, navegación, instrucciones, manual, fácil, difícil, intuitivo, confuso, práctico
size and fit: talla, tallaje, tamaño, medidas, queda, ajuste, largo, ancho, corte, pequeño, grande, apretado, ajustado, suelto, holgado, enorme, diminuto, corto, estrecho, amplio, talla pequeño, talla grande, talla correcta
comfort: comodidad, confort, cómodo, cómoda, incómodo, confortable, pica, raspa
look: diseño, estilo, aspecto, apariencia, estética, forma, bonito, mono, lindo, precioso, feo, moderno, favorece, no favorece, anticuado, elegante, piropos
color: color, colores, tono, estampado, dibujo, desteñido, destiñe
material: material, tela, tejido, algodón, cuero, piel, lana, encaje, forro, punto, poliéster, seda, suave, fino, transparente, rígido, se transparenta
weight: peso, pesa, pesado, ligero, liviano, aparatoso, manejable, portabilidad
screen: pantalla, display, monitor, pantalla táctil, lcd, resolución
battery: batería, autonomía, duración de la batería, pila, cargador, carga
sound: sonido, audio, altavoz, bocina, parlante, volumen, graves, calidad de sonido, micrófono
software: software, firmware, sistema operativo, actualización, programa
internet: internet, wifi, wi-fi, inalámbrico, conexión, señal, cobertura, fibra
food: comida, cocina, plato, platos, carta, menú, cena, almuerzo, postre, entrante, tapas, pizza, pasta, carne, pollo, pescado, arroz, paella, ensalada, sopa, sushi, hamburguesa, pan, raciones, porciones, sabor, delicioso, rico, sabroso, soso
breakfast: desayuno, buffet, bufé, desayuno continental
drinks: bebidas, vino, cerveza, caña, cóctel, copas, tragos, café, té, bar
atmosphere: ambiente, ambientación, atmósfera, decoración, acogedor, música, mobiliario
location: ubicación, situación, localización, ubicado, situado, barrio, zona, a un paso, céntrico
room: habitación, habitaciones, suite, cuarto, dormitorio, alojamiento, apartamento
bed: cama, colchón, almohada, sábanas, ropa de cama, edredón
bathroom: baño, cuarto de baño, aseo, ducha, regadera, váter, inodoro, bañera, toallas, lavabo, artículos de aseo
cleanliness: limpieza, servicio de limpieza, higiene, limpio, sucio, suciedad, mugre, impoluto, manchas, polvo, olor
noise: ruido, ruidoso, escándalo, silencioso, tranquilo, insonorización, paredes
heating and cooling: aire acondicionado, aire, climatización, calefacción, radiador, estufa, termostato, temperatura
view: vistas, vista, paisaje
parking: aparcamiento, parking, estacionamiento, aparcar, garaje, aparcacoches
booking and check-in: check-in, check in, checkin, checkout, check out, check-out, registro, reserva, reservación, reservar
waiting time: espera, tiempo de espera, cola, fila, esperando, retraso, demora, tardaron
teaching: profesor, profesora, profe, maestro, instructor, docente, tutor, clase, lección, enseñanza
