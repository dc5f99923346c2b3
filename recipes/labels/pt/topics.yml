# The topics that cnn_aspect_topics starts from, each with example words. Model-written.
overall: produto, artigo, peça, não é pra mim, ansiosa para usar, não me convenceu, compra, experiência, estadia, lugar, local, sítio, coisa, marca, hotel, app, aplicativo, aplicação, vestido, amei, adorei, adoro, gostei, gosto, ótimo, bom, ruim, mau, excelente, incrível, top, perfeito, terrível, péssimo, horrível, contente, feliz, satisfeito, satisfeita, decepcionado, decepção, desilusão, decepcionante, recomendo, indico, adoramos, bem, melhor, pior, fantástico, maravilhoso, devolvi, devolver, voltaremos, nunca mais, razoável, favorito, pena, estrelas, evitem, odiei, problema, reclamações, queixas, comprar
staff: funcionários, funcionário, funcionária, equipe, equipa, pessoal, garçom, garçonete, garçons, empregado, empregado de mesa, atendente, recepcionista, rececionista, recepção, concierge, gerente, gerência, barman, anfitrião, comissária, porteiro, tripulação, dono, vendedora, grosseiro, mal-educado, gentil, simpático, atencioso, educado, prestativo, antipático
service: serviço, atendimento, atendimento ao cliente, apoio ao cliente, suporte, sac, assistência técnica, pós-venda, serviço de quarto, garantia, reembolso, estorno, política de troca
price: preço, preços, valor, custo, custo-benefício, relação qualidade preço, tarifa, taxa, comissão, conta, fatura, mensalidade, promoção, dinheiro, assinatura, caro, caríssimo, barato, econômico, acessível, em conta, pechincha, vale a pena, desconto, saldos
delivery: entrega, envio, frete, portes, entregador, estafeta, motoboy, transportadora, correios, encomenda, pacote, rastreio, prazo de entrega, chegou, enviado, atrasado
availability: disponibilidade, estoque, stock, esgotado, sem estoque, em falta, indisponível
pictures: foto, fotos, fotografia, imagem, igual à foto
packaging: embalagem, caixa, invólucro, lacre, embrulho, embalado, empacotado
quality: qualidade, construção, fabricação, acabamento, durabilidade, confiabilidade, resistente, robusto, frágil, durável, confiável, vagabundo, má qualidade, quebrou, partiu, quebrado, defeito, parou de funcionar, estragou, avariou, bem feito, mal feito, descosturado
performance: desempenho, performance, velocidade, processador, potência, funciona, funcionou, funcionamento, rápido, lento, lag, fecha sozinho, trava, travando, bloqueia, inútil
ease of use: uso, utilização, manuseio, configuração, configurar, instalar, instalação, montagem, montar, interface, navegação, instruções, manual, fácil, difícil, intuitivo, confuso, prático
size and fit: tamanho, numeração, medidas, caimento, modelagem, serviu, veste, comprimento, largura, corte, pequeno, grande, apertado, justo no corpo, largo, folgado, enorme, minúsculo, curto, comprido, estreito, veste pequeno, veste grande, tamanho certo
comfort: conforto, confortável, desconfortável, cómodo, incômodo, pinica, coça, machuca, magoa
look: design, estilo, visual, aparência, aspeto, estética, formato, bonito, fofo, lindo, giro, feio, moderno, valoriza, não favorece, antiquado, elegante, elogios
color: cor, cores, tom, tonalidade, estampa, estampado, desbotado, desbotou
material: material, tecido, pano, algodão, couro, lã, renda, forro, malha, poliéster, viscose, seda, macio, fino, transparente, áspero
weight: peso, pesa, pesado, leve, levinho, volumoso, fácil de carregar
screen: tela, ecrã, display, visor, monitor, touch, lcd, resolução
battery: bateria, autonomia, duração da bateria, pilha, carregador, carga, carregamento
sound: som, áudio, alto-falante, altifalante, caixa de som, colunas, volume, graves, qualidade do som, microfone
software: software, firmware, sistema operacional, sistema operativo, atualização, programa
internet: internet, wifi, wi-fi, sem fio, conexão, rede, sinal, cobertura, fibra
food: comida, cozinha, prato, pratos, cardápio, ementa, menu, refeição, jantar, almoço, sobremesa, entradas, petiscos, lanche, pizza, massa, carne, frango, peixe, bacalhau, arroz, feijoada, salada, sopa, sushi, hambúrguer, pão, porções, doses, sabor, tempero, delicioso, gostoso, saboroso, sem gosto
breakfast: café da manhã, pequeno-almoço, pequeno almoço, desjejum, buffet, bufê
drinks: bebidas, vinho, cerveja, chope, coquetel, drinks, caipirinha, suco, sumo, refrigerante, café, chá, bar
atmosphere: ambiente, ambientação, atmosfera, clima, decoração, aconchegante, acolhedor, música, mobiliário
location: localização, localizado, situado, bairro, zona, região, perto de tudo, a pé, central
room: quarto, quartos, suíte, acomodação, acomodações, alojamento, apartamento, chalé
bed: cama, colchão, travesseiro, almofada, lençóis, roupa de cama, edredom
bathroom: banheiro, casa de banho, wc, chuveiro, ducha, duche, vaso sanitário, sanita, banheira, toalhas, pia, produtos de higiene
cleanliness: limpeza, arrumação, higiene, limpo, sujo, sujeira, sujidade, imundo, encardido, manchas, poeira, mofo, cheiro
noise: barulho, ruído, barulhento, barulheira, silencioso, tranquilo, sossegado, isolamento acústico, paredes
heating and cooling: ar condicionado, ar-condicionado, ar, climatização, aquecimento, calefação, aquecedor, termostato, temperatura
view: vista, vistas, paisagem
parking: estacionamento, parque de estacionamento, estacionar, garagem, vaga, manobrista
booking and check-in: check-in, check in, checkin, checkout, check out, check-out, reserva, marcação, agendamento, reservar
waiting time: espera, tempo de espera, fila, esperando, à espera, atraso, demora, demorou, demorado
teaching: professor, professora, prof, instrutor, formador, docente, tutor, aula, lição, ensino, didática
