"""Spanish words that give nothing away, and those that name a mathematical idea. None has its accents."""

from cdp.text.rewriter import Rewriter

# They tell Spanish from other languages.
COMMONEST_WORDS = """
    el la los las lo le les un una uno de del al en con por para que como cual porque pero es son esta estan
    fue hay se te tu tus su sus eso esto ese esa este muy mas menos si yo usted puedes dice explica
    gracias entre luego dos tres cuatro cinco seis siete ocho nueve diez mitad
"""

# The language of any rubric and of any open question, whatever the item is about.
NEUTRAL_WORDS = """
    el la los las lo le les un una uno unos del al con por para que como cual cuales cuanto cuando donde quien
    porque pero sino aunque pues entonces asi aqui ahi alli ahora antes despues luego desde hasta hacia sobre
    entre sin segun durante mediante acerca tras mientras ademas tambien tampoco incluso todavia aun muy mas
    tan tanto mucho poco poquito algo alguien algun alguno nada nadie ningun ninguno todo cada otro cualquier
    cualquiera ambos mismo propio varios demas solo siempre nunca vez veces quiza quizas tal acaso eso esto
    ese esa esos este esta estos aquel ello ella ellos usted vos nos nosotros tus sus mis tuyo suyo nuestro
    conmigo contigo ser estar haber hacer decir ir ver dar oir poder querer saber tener obtener poner suponer
    venir usar leer creer elegir seguir pedir escribir resolver sentir servir salir deber necesitar necesario
    alumno estudiante respuesta responder contestar explicar explicacion criterio rubrica aceptar admitir
    valido indicar mencionar mostrar demostrar reconocer describir descripcion identificar senalar afirmar
    afirmacion entender comprender comprension notar nota justificar justificacion concluir conclusion
    interpretar referir referencia incluir requerir adecuado apropiado correcto correctamente incorrecto bien
    mal claro claramente relevante evidencia palabra frase oracion ortografia error final finalmente resultado
    solucion problema pregunta preguntar ejercicio enunciado tarea situacion contexto numero valor cantidad
    paso pasar metodo enfoque estrategia manera forma modo camino proceso procedimiento operacion calculo
    calcular cuenta contar trabajo trabajar idea razon razonar razonamiento motivo pensar pensamiento
    matematicas informacion dato detalle ejemplo caso punto parte hablar comentar compartir escuchar mirar
    observar fijarse fijaste curiosidad interesar interesante ayudar ayuda ensenar utilizar emplear tomar
    llegar llevar intentar intento tratar probar empezar comenzar principio inicio inicial terminar acabar
    continuar encontrar hallar buscar escoger eleccion decidir decision determinar averiguar sacar significar
    significado ocurrir suceder importar importante sentido seguro seguridad convencer aclarar recordar
    acordar acuerdo considerar imaginar parecer gustar encantar bueno buen genial gracias agradecer esfuerzo
    util preocupar tranquilo hola perfecto excelente dificil facil complicado duda dudar confundir confuso
    mejor amigo companero persona nino profesor profe maestro clase cosa primero primer segundo ultimo
    siguiente anterior momento tiempo nuevo concreto especifico particular exactamente realmente posible capaz
    mente cabeza hoy juntos verdad cierto opinion opinar relacionar relacion conectar papel simple simplemente
    sencillo breve rapido logica objetivo concepto resumir repasar revisar confirmar pista prisa calma clave
    aprender aplicar apoyar expresar plantear realizar efectuar representar basar guiar desarrollar ampliar
    profundizar detallar dejar quedar volver conocer normal favor animar argumento argumentar conseguir lograr
    vale listo voz detras platicar abordar surgir atencion llamar funcionar permitir tocar partida anotar
    historia gente tipo plan opcion preferir asegurar defender descubrir deducir analizar organizar aspecto
    tema general personal intuicion reflexionar definir nombrar presentar aportar proponer sugerir principal
    planteamiento proposito confiar confianza mensaje conversacion inseguro nervios frustrante honesto sincero
    perdon disculpa minuto despacio podes queres tenes desear espanol ingles idioma implicar aparecer existir
"""

# Commas part the entries. Each is an English word, and then the Spanish ones for it, from Spain and from
# Latin America. Underscores join the words of a phrase that PHRASES has put together.
GLOSSARY = """
    add sumar suma adicion anadir agregar juntar, subtract restar resta sustraer sustraccion quitar descontar,
    multiply multiplicar multiplicacion producto doble duplicar triple triplicar,
    divide dividir division cociente repartir reparto partir, power potencia exponente elevar, root raiz,
    inverse inverso deshacer contrario opuesto reves cancelar anular revertir,
    balance equilibrio equilibrar balanza balancear igual igualdad igualar equivalente equivaler
    equivalencia identico coincidir nivelar desequilibrar, isolate despejar aislar, side lado miembro,
    whole entero completo, part_of_one parte_de_uno parcial incompleto fraccionario, one_more uno_mas,
    remainder resto sobrar sobrante restante, round redondear redondeo truncar,
    round_up redondear_hacia_arriba, round_down redondear_hacia_abajo,
    estimate estimar estimacion aproximar aproximacion aproximadamente,
    exceed exceder superar sobrepasar rebasar alcanzar suficiente insuficiente presupuesto limite demasiado,
    slope pendiente inclinacion inclinado empinado, intercept ordenada_al_origen intercepto,
    constant constante fijo, flip invertir voltear reciproco intercambiar,
    outlier atipico extremo anomalo inusual, median mediana, mode moda, average media promedio promediar,
    range rango recorrido dispersion variabilidad, perimeter perimetro contorno borde orilla alrededor rodear,
    area area superficie cubrir, volume volumen capacidad llenar, probability probabilidad probable
    posibilidades, independent independiente independencia afectar influir memoria, dependent depender,
    random azar aleatorio sesgo sesgado representativo, cause causa causar causalidad provocar,
    factor factor divisor divisible factorizar, multiple multiplo, unit_rate unitario por_unidad,
    place_value posicional posicion decimas centesimas milesimas, tens decenas, hundreds centenas,
    regroup reagrupar prestado llevada, distribute distributiva distribuir, bracket parentesis,
    right_angle recto perpendicular, pythagoras pitagoras, scale escala ampliacion, negative negativo deuda,
    positive positivo, order orden ordenar jerarquia prioridad, size_of_pieces tamano_de_las_partes,
    like_terms terminos_semejantes agrupar combinar, correlation correlacion asociacion,
    substitute sustituir reemplazar sustitucion, check comprobar verificar comprobacion checar chequear,
    total total, up arriba subir aumentar crecer incremento, down abajo bajar disminuir reducir decrecer,
    more mayor grande, less menor pequeno chico, maximum maximo, minimum minimo, above encima, below debajo,
    inside dentro interior adentro, outside exterior afuera, odd impar, even_number par,
    horizontal horizontal, vertical vertical, numerator numerador, denominator denominador,
    fraction fraccion quebrado, decimal decimal coma, percentage porcentaje porcentual, prime primo,
    composite compuesto, ratio ratio, rate tasa ritmo, proportion proporcion, infinite infinito,
    absolute absoluto, deviation desviacion, quartile cuartil, population poblacion, frequency frecuencia,
    origin origen, vertex vertice, axis eje, linear lineal, quadratic cuadratica, exponential exponencial,
    coefficient coeficiente, variable variable incognita, equation ecuacion, inequality desigualdad
    inecuacion, simplify simplificar, eliminate eliminar, circumference circunferencia, radius radio,
    diameter diametro, length longitud largo, width ancho anchura, height altura, hypotenuse hipotenusa,
    leg cateto, diagonal diagonal, angle angulo, edge arista, parallel paralelo,
    intersect interseccion cruzar,
    acute agudo, obtuse obtuso, complementary complementario, supplementary suplementario, adjacent adyacente,
    alternate alterno, similar semejante semejanza, symmetry simetria simetrico, rotate rotacion girar giro,
    square cuadrado, cube cubo cubico, triangle triangulo, rectangle rectangulo, circle circulo,
    parallelogram paralelogramo, rhombus rombo, trapezium trapecio, pentagon pentagono, hexagon hexagono,
    prism prisma, pyramid piramide, cylinder cilindro, cone cono, sphere esfera, isosceles isosceles,
    equilateral equilatero, sine seno, cosine coseno, tangent tangente, row fila, column columna,
    distance distancia, speed velocidad rapidez, centimetre centimetro, millimetre milimetro, metre metro,
    kilometre kilometro, gram gramo, kilogram kilo kilogramo, litre litro, commutative conmutativa,
    associative asociativa, money dinero plata saldo, cost costar coste costo precio, pay pagar gastar,
    piece trozo pedazo porcion rebanada cacho, size tamano, sign signo, zero cero, unit unidad, degree grado,
    discount descuento rebaja, common comun, pattern patron, compare comparar comparacion, bus autobus camion
"""

_PIECES = r"(?:partes?|troz\w+|pedaz\w+|porcion\w*|rebanadas?)"

# Applied to normalised tokens, in which "uno" is 1 and "mitad" is 1 / 2.
PHRASES = Rewriter(
    (r"\b(?:deshacer\w*|libr\w+) de\b|\bdesapare\w+|\bse (?:va|vaya)\b(?! a)", "deshacer"),
    (r"\b(?:dej|qued)\w+ (?:\w+ ){0,3}sola\b|\b[xn] sol[oa]\b", "despejar"),
    (r"\b(?:lo mismo|misma (?:cantidad|operacion|cosa)|mismo (?:valor|tamano|numero))\b", "igual"),
    (r"\bpor tu (?:lado|parte)\b|\b(?:de|a un|por otro) lado\b|\b(?:da|al) igual\b", ""),
    (rf"\b(?:{_PIECES}|fraccion\w*|0\.\d+|\d / \d) de una?\b|\ba medias\b", "parte_de_uno entero"),
    (r"\b(?:en|del|en el) medio\b|\bvalor central\b|\b(?:el|al|del) centro\b", "mediana"),
    (r"(?<!por )\bmedio (?!de\b)(?=[a-z])|\bmedia (?=persona|caja|vuelta|entrada)", "parte_de_uno entero "),
    (r"\b(?:1|una?|otr[oa]) (?!po[cq]|cosa|vez|paso|pregunta|detalle|idea)(?:[a-z]+ )?mas\b", "uno_mas"),
    (r"(?<!detalle )(?<!informacion )\b(?:adicional|extra)\b", "uno_mas"),
    (r"\b(?:te|se|me) pas\w+ del?\b|\bno (?:te |le |me )?(?:llega|da para)\b", "exceder"),
    (r"\b(?:te|le|me|les) (?:quedan|quedaban|quedarian|quedaron)\b|\bque quedan?\b", "sobrar"),
    (r"\bqued\w+ (?:fuera|afuera|sin)\b", "sobrar"),
    (r"\b(?:tasa|razon|ritmo) de cambio\b", "pendiente"),
    (r"\bordenada (?:al|en el) origen\b|\b(?:valor|cuota|tarifa) inicial\b", "ordenada_al_origen"),
    (r"\b(?:cort|cruz|toc)\w+ (?:\w+ ){0,3}eje\b", r"\g<0> ordenada_al_origen"),
    (r"\bd\w+ la vuelta\b", "invertir"),
    (r"\bmas (?:se repite|frecuente|comun)\b|\bse repite mas\b", "moda"),
    (r"\b(?:diferente|distint[oa]|lejos|alej\w+) (?:de|a) l[oa]s (?:demas|otr[oa]s)\b", "atipico"),
    (r"\b(?:del|al|el) resto del?\b", ""),
    (r"\bespacio (?:de )?(?:dentro|adentro|interior|que ocupa)\b", "area"),
    (r"\btablas? (?:del|de multiplicar)\b", "divisor"),
    (r"\b(?:cuesta|vale|precio|costo|coste) (?:de |por )?(?:cada|1|una? sol[oa]|unidad)\b", "por_unidad"),
    (r"\b(?:pag|cobr)\w+ por (?:cada|1|una?)\b", "por_unidad"),
    (r"\b90 grados\b", "recto"),
    (r"\b(?:bajo|debajo del?) 0\b", "negativo"),
    (r"\bterminos semejantes\b", "terminos_semejantes"),
    (r"\bregla de 3\b", "proporcion"),
    (r"\bde menor a mayor\b|\bde mayor a menor\b", "ordenar"),
    (r"\b(?:numeros?|partes?|los?|el) de arriba\b", "numerador"),
    (r"\b(?:numeros?|partes?|los?|el) de abajo\b", "denominador"),
    (rf"\btamano de (?:\w+ )?{_PIECES}", "tamano_de_las_partes"),
    (rf"\b{_PIECES} (?:\w+ ){{0,3}}(?:grandes?|pequen\w+|chic\w+|tamano)\b", r"\g<0> tamano_de_las_partes"),
    (r"\^ 2\b", "cuadrado"),
    (r"\b(?:redonde|aproxim)\w+ (?:\S+ ){0,4}?(?:arriba|alza|exceso)\b", "redondear redondear_hacia_arriba"),
    (r"\b(?:redonde|aproxim)\w+ (?:\S+ ){0,4}?(?:abajo|baja|defecto)\b", "redondear redondear_hacia_abajo"),
    (r"\bentre (?=\d)(?!\S+ y \d)", "dividir "),
    (r"(?<!gracias )\bpor (?=\d)", "multiplicar "),
    (r"\bsaqu?e (?=\d+ de)", "restar "),
    # Figures of speech that only look like mathematics.
    (
        r"\ba partir de\b|\bpor completo\b|\ba lo largo\b|\bun par de\b|\bpartiste de\b",
        "",
    ),
    (r"\b(?:anad|agreg)\w+(?= (?:algo|algun|mas|a (?:tu|su|lo))| [?.,]|$)", ""),
    (
        r"\b(?:frase|oracion|idea|proceso|razonami|explicaci)\w* (?:\w+ )?(?:complet|enter|larg)\w+",
        "",
    ),
    (r"\b(?:ser|sea|algo) larg[oa]\b|\b(?:es|son) suficientes?(?= [.,]|$)|\bdemasiado(?= [.,]| por|$)", ""),
    (
        r"\b(?:nin|herman|alguien|companer|estudiante|prim|amig)[oa]? (?:mas )?(?:pequen|menor|chic)\w*",
        "",
    ),
    (r"\bmayor detalle\b|\b(?:en (?:que|el)|por|en) orden\b", ""),
    (r"\b(?:opin|piens|pens|di[cj])\w+ lo (?:contrario|opuesto)\b|\ba tu (?:propio )?ritmo\b", ""),
    (r"\bvoz (?:alta|baja)|\b(?:te|le) (?:cuest|cost)\w+|\bcuesta(?= \w+r(?:l[oa])?\b| a veces)", ""),
    (r"\b1 / \d+\b", ""),
)
