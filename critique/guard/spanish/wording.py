"""The Spanish words of a safe reply. english/wording.py says what each list does.

No word has its accents, and any form of a word counts as the word.
"""

from cdp.text.notation import STOPS

_FUNCTION_WORDS = """
    el la los las lo le les un una uno unos unas de del al en con por para que como cual cuales cuanto cuando
    donde quien porque pero sino aunque pues entonces asi aqui aca ahi alli ahora antes despues luego desde
    hasta hacia sobre entre sin segun durante mediante acerca tras mientras ademas tambien tampoco incluso muy
    mas tan tanto ni si ya yo tu tus ti te me mi mis se su sus nos nosotros usted vos ella ellos ello eso esto
    ese esa esos esas este esta estos estas aquel aquello tuyo tuya suyo nuestro conmigo contigo es son era
    fue sea estan estaba he has ha hay
"""

PLAIN_WORDS = f"""
    {_FUNCTION_WORDS}
    mucho poco poquito algo alguien algun alguno nada nadie ningun ninguno todo cada otro cualquier cualquiera
    ambos mismo propio varios demas solo siempre nunca vez veces quiza quizas tal aun todavia favor hola vale
    ok ser estar haber hacer ir ver dar poder querer tener obtener poner venir usar creer elegir seguir pedir
    resolver servir salir podes queres tenes respuesta responder contestar indicar mencionar demostrar
    reconocer identificar senalar afirmar afirmacion comprender comprension notar concluir conclusion
    interpretar referir incluir adecuado apropiado relevante evidencia final finalmente resultado solucion
    problema ejercicio enunciado tarea situacion historia contexto numero cifra valor cantidad pasar metodo
    enfoque estrategia manera forma modo camino proceso procedimiento operacion calculo calcular trabajo
    trabajar razon motivo matematicas informacion dato caso punto parte mirar observar fijarse fijaste
    utilizar emplear tomar llegar llevar intentar tratar probar principio inicio inicial comienzo terminar
    acabar encontrar hallar buscar escoger eleccion decidir decision determinar averiguar sacar significar
    significado ocurrir suceder importar importante sentido seguro seguridad confianza confiar acordar acuerdo
    considerar parecer gustar encantar esfuerzo util persona gente nino hermano familia abuelo padre madre
    profesor profe maestro docente clase escuela colegio estudiante alumno cosa primero primer segundo ultimo
    siguiente anterior nuevo concreto concretamente especifico particular exactamente realmente posible capaz
    hoy juntos opinion opinar relacionar relacion conectar conexion papel funcion simple simplemente sencillo
    logica objetivo proposito concepto repasar clave aprender aplicar apoyar respaldar plantear planteamiento
    realizar efectuar representar basar base guiar dejar quedar conocer animar argumento argumentar conseguir
    listo voz detras abordar surgir atencion llamar funcionar permitir tocar partida partir plan tipo regla
    formula expresion ecuacion simbolo signo diagrama esquema modelo grafica grafico tabla figura imagen linea
    hoja cuaderno lapiz calculadora pantalla texto opcion preferir optar depender comprobar verificar asegurar
    defender persuadir descubrir deducir analizar explorar examinar estimar organizar orden ordenar secuencia
    comparar diferente distinto diferencia parecido similar familiar experiencia original intuicion impulso
    corazonada impresion instinto influir inspirar causa efecto motivar aparecer existir consistir contener
    medir unidad total grupo tamano propiedad condicion patron aspecto elemento lugar lado dia ano edad curso
    tema general personal habitual normalmente soler mental mentalmente visual visualizar reflexionar esperar
    anadir agregar avanzar adelante atras retomar reconstruir recorrer seguimiento etapa fase momento pausa
    parar detener centrar enfocar concentrar manejar enfrentar encarar armar construir formar convertir
    transformar separar combinar traducir presentar comunicar transmitir definir nombrar nombre aportar
    ofrecer invitar proponer sugerir disponible dispuesto comodo libre libertad contento alegrar valorar
    valioso apreciar cuidado profundo natural razonable valido principal principalmente especialmente
    sobretodo siquiera cotidiano comun ausente joven adulto mayoria mundo medio dentro alrededor junto frente
    respecto vista perspectiva version estudiar practicar prueba examen interes modo gusto ganas ambas
    totalmente completamente igualmente menudo rato instante justamente precisamente cierta ciertos caber
    involucrar implicar intervenir jugar tomate
    resultar costar desear juzgar postura generar despacio mano ojos solucionar
"""

RATING_WORDS = """
    clave principal valido razonable posible exactamente precisamente justamente sentido todo encajar cuidado
    profundo acuerdo mismo reconocer comun lastima pena confiar esta_bien vale ok importante util todavia aun
    adecuado apropiado logico necesario funcionar captar nada
"""

TALK_WORDS = """
    decir contar contame explicar explicacion describir descripcion compartir mostrar ensenar hablar platicar
    charlar conversar conversacion comentar ampliar desarrollar profundizar detallar detalle aclarar escribir
    anotar apuntar enumerar recordar resumir justificar convencer reformular expresar dibujar dibujo narrar
    oir escuchar leer curiosidad curioso interesar preguntar pregunta palabra frase oracion lenguaje idioma
    espanol ingles vocabulario termino ortografia gramatica ejemplo pensar pensamiento razonar razonamiento
    idea mente cabeza gracias agradecer tiempo prisa apuro presion ritmo calma despacio respirar momento
    minuto imaginar suponer amigo companero centrar enfocar empezar comenzar examen paso entender comprender
    conocer saber mensaje guiar llevame continuar acordarse
"""

FEELING_WORDS = """
    sentir inseguro duda dudar atascado atascarse bloqueado bloquearse trabarse atorado atorarse perdido
    nervios nervioso preocupar preocupacion ansiedad agobio confundido confuso confundirse confusion frustrar
    frustracion frustrante cansado cansancio aburrido estres perdon disculpa lamento adivinar honesto
    honestidad sincero sinceridad natural normal comprensible saber querer ayuda pista breve rapido
    necesitar tranquilo tranquilidad tranqui miedo costar animo
"""

MILD_WORDS = """
    esta_bien vale ok importante util dificil complicado duro facil confuso suficiente bastar pequeno largo
    corto dejar todavia aun demasiado bastante raro grande olvidar nada todo mismo comun menos lioso
"""

WITHHELD_WORDS = """
    decir contar compartir dar confirmar revelar comentar comprobar corregir calificar evaluar juzgar valorar
    hablar ofrecer ayudar saber respuesta responder pista nota puntos puntuacion calificacion resultado
    aconsejar consejo sugerir decidir ver mostrar resolver explicar ensenar examen elegir indicar adelantar
    opinar revisar solucion
"""

DECLINING_WORDS = "no"

REPORTING_WORDS = """
    decir mencionar escribir contar hablar comentar describir afirmar responder contestar llamar referir
    preguntar pensar sentir creer usar utilizar empezar comenzar elegir escoger decidir optar mirar notar
    observar fijarse dibujar poner dar comparar tomar sumar restar multiplicar dividir intentar probar
    compartir parecer comprobar adivinar mostrar explicar leer recordar querer indicar senalar plantear
    anotar hacer calcular partir nombrar
"""

ASSESSING_WORDS = "debes deberias necesitas puedes podrias sabes entiendes tienes vas estas es"

STEERING_WORDS = """
    arriba abajo alto bajo grande mayor menor pequeno menos encima debajo largo corto demasiado suficiente
    bastante bastar extra aumentar disminuir reducir subir bajar ajustar cambiar cambio modificar sustituir
    reemplazar real realidad deber faltar sobrar restante resto exceder limite lejos alejar cercano opuesto
    contrario direccion imposible facil dificil complicado duro dificultad mejor peor cuidadosamente
    detenidamente atentamente completo completar parcial embargo salvo excepto doble verdad verdadero cierto
    puntos puntuacion calificacion ganar aprobar suspender reprobar raro extrano exacto perder trampa mezclar
    hueco solido dominar saltar arreglar fuerte debil caliente frio tibio olvidar ignorar omitir escapar
    justo preciso esta_bien lioso
"""

JUDGING_WORDS = """
    correcto correctamente incorrecto bien mal malo error erroneo errar equivocado equivocarse equivocacion
    fallo fallar desliz despiste descuido falso acertar acierto acertado atinar cerca cerquita acercarse casi
    bueno buen buenisimo gran genial excelente perfecto brillante maravilloso fantastico estupendo increible
    magnifico fenomenal impresionante impecable bravo enhorabuena felicidades felicitaciones felicitar
    inteligente ingenioso astuto claro claramente claridad elegante bonito chevere padrisimo guay barbaro
    super sorprendente inesperado ups uy hmm mmm ojo lamentablemente desafortunadamente exito lograr logro
    orgulloso progreso avance mejorar corregir revisar revision replantear repensar reconsiderar rehacer
    releer recalcular incompleto malinterpretar requisito criterio rubrica bien_o_mal suerte tentador
    efectivamente encaminado torcer fundamento clavado bingo acaso cuadrar esta_bien
"""

GLUE_WORDS = "el la los las lo le de del al en con por entre que luego despues es da dio te"

NOT_A_TOPIC = {*_FUNCTION_WORDS.split(), *STOPS, "no", "y", "o", "a", "1", "respuesta", "numero", "camino"}

LINKING_WORDS = "de del"
