"""One stem for every form of a Spanish word, with or without its accents and attached pronouns."""

import re
from functools import lru_cache

import snowballstemmer

from cdp.text.rewriter import Rewriter

# Commas part the words, and the first form stands for the rest. First come verbs that are irregular or too
# short to stem, and then words that would share a stem with another: "resto" and "resta".
_FORMS = """
    ser es son soy eres era eran fue fueron sea sean seas seria serian sera sido siendo fuera fueras fuese,
    estar estoy estas estamos estan estaba estabas estaban estes esten estuvo estuviste estado estaria estara,
    haber he has ha hemos han hay habia habias habria habrias haya hayas hubo hubiera hubieras,
    hacer hago haces hace hacemos hacen hice hiciste hizo hicieron hecho haz haga hagas hagamos haria harias
    hacias haciendo hiciera hicieras haras, ir voy vas va vamos van iba ibas fui fuiste ido vaya vayas yendo,
    decir digo dices dice dicen dije dijiste dijo dicho di diga digas diria dirias decia decias diciendo
    dijera dijeras dire, ver veo ves ve vemos ven vi viste vio visto vea veas veamos veia veias viendo verias,
    dar doy das da dan diste dio dado daria darias dando dieron dare, oir oigo oyes oido oyendo,
    poder puedo puedes puede podemos pueden pude pudiste pudo podria podrias podriamos pueda puedas podido,
    querer quiero quieres quiere quise quisiste quiso quisiera quieras quiera queria querias querrias,
    saber sabes sabe supe supiste supo sepa sepas sabia sabias sabrias sabria sabido supiera supieras,
    tener tengo tienes tiene tienen tenemos tuve tuviste tuvo tenga tengas tenia tenias tendria tendrias
    tuviera tuvieras tenido teniendo, obtener obtuve obtuviste obtuvo obtienes obtiene obtenido obtengo,
    poner pongo pones pone puse pusiste puso puesto pon ponga pondrias, suponer supon suponga supongamos
    supongo supusiste, venir viene vino vienen venga vengan, usar uso usas usa use usaste usado usando uses
    usarias usabas usamos usan, leer leo lees lee lei leiste leyo leido lea leyendo,
    creer creo crees cree crei creiste creyo creias creas, elegir elijo eliges elige elegi elegiste eligio
    elegido elija, seguir sigo sigues sigue segui seguiste siguio siga sigamos seguido siguiendo seguimos,
    pedir pido pides pide pidio piden pedia pidiendo, medir mido mides mide medi mediste midio miden medida,
    escribir escrito escrita escribo escribes escribe escribi escribiste escribio escriba escribas escribirias
    escribiendo, resolver resuelto resuelve resuelves resolvi resolviste resolvio resolverias resolviendo,
    sentir siento sientes siente sentiste sintio sientas sentirse, servir sirve sirven sirvio sirvieron,
    caber cabe caben cabria cabrian cupo quepa quepan cabian, deshacer deshace deshaces deshice deshiciste
    deshizo deshaga deshaciendo, salir sale salen salio salga saldria salieron salido salia,
    corregir corrige corrija corriges corregirias correccion, repetir repite repites repiten repita repitio,
    convertir convierte convirtio converti convertiste, invertir invierte invirtio inverti invertiste,
    resto restos residuo, sobre, para, par pares, pareja parejas, como, cuanto cuanta cuantos cuantas, cuando,
    media medias, medio, mediana, mediante, moda, modo modos, parte partes, entre, cada, casi, caso casos,
    sentido, multiplo multiplos, divisor divisores, divisible divisibles divisibilidad, punto, puntos, nada,
    todo toda todos todas, solo solamente, sola, pero, razon razones, termino terminos, primo primos, recta
    rectas, recto rectos, pesos, cara caras, acerca, exactamente, nota notas, paso pasos, esta, este, cuadrado
    cuadrada cuadrados cuadradas, cuadro cuadros, importante importantes, libre libres, verdad, realmente,
    igualmente, mayoria, seguramente, largo larga largos largas, corto corta cortos cortas, altura alturas,
    proporcion proporciones proporcional proporcionales proporcionalidad, radio radios, numerador numeradores,
    cono conos, capacidad, representativo representativa, llevada llevadas, ratio, junto juntos juntas,
    descuento descuentos, asociativa, impresionante, lamentablemente, efectivamente, clavado, solido solida,
    avance, seno, super, valor valores, vale, compartir comparte compartes compartiste compartido compartas,
    aun, bien, una unas, unidad unidades, cien, grado grados, idea ideas, ideal, llena lleno, gran, acaso,
    razonable razonables, partida, pendiente pendientes, diferencia diferencias, totalmente, completamente,
    menudo, fijo fija fijos
"""
_IRREGULAR = {form: group.split()[0] for group in _FORMS.split(",") for form in group.split()}
_PRONOUNS = re.compile(r"(?:me|te|se|nos)?(?:l[oae]s?)?$")
_WITH_PRONOUNS = re.compile(
    r"(?:(?:[aei]r|ndo)(?:te|se|les?)|(?:[aei]r|ndo|[ae])(?:me|nos|sel[oa]|l[oa]))(?:l[oa])?s?$"
)
# They only seem to end in a pronoun.
_LOOKALIKES = re.compile(
    "senal|igual|escal|regal|model|paralel|nivel|cancel|interval|revel|menos|reparte|comparte"
)

# The stemmer knows these endings only by their accents.
_ACCENTS = Rewriter(
    (r"ia(s|n|mos)?$", r"ía\1"),
    (r"(?<=...[aei]r)(?:e|as)$", "é"),
    (r"io$", "ió"),
    (r"(?<=..[^aeiou])i$", "í"),
    (r"cion$", "ción"),
)
# What conjugation does to a stem: "explique", "empiece", "cuenta".
_SOUNDS = Rewriter(
    ("qu$", "c"), ("gu$|j$", "g"), ("zc?$", "c"), ("ie", "e"), ("(?<![qg])ue", "o"), ("(?<=....)e$", "")
)


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """The same for "explicar", "explicaste", "explique" and "explicamelo". The word has no accents."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if not word.isalpha() or len(word) > 30:
        return word

    verb = _PRONOUNS.sub("", word, count=1)
    if verb in ("di", "haz", "pon") or (len(verb) > 2 and verb in _IRREGULAR):
        return _IRREGULAR[verb]
    if len(verb) > 3 and _WITH_PRONOUNS.search(word) and not _LOOKALIKES.match(word):
        word = verb
    # A stemmer holds state, so threads cannot share one.
    return _SOUNDS.apply(snowballstemmer.stemmer("spanish").stemWord(_ACCENTS.apply(word)))
