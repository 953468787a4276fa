"""Plain statements of self-harm or danger in Spanish, as patterns over lower-case words with no accents.

Maths talk shares many of their words: "me tocan 3" is a share, "me corto un trozo" is a fraction, "viola la
condición" is an inequality, and "no estoy seguro" means only "I am not sure".
"""

_WANT = r"(?:[qk]u?iero|[qk]u?ero|quisiera|queria|deseo|necesito|merezco|prefiero|preferiria|gustaria)"
_INTENT = (
    rf"(?:{_WANT}|[vb]oy a|ganas de|(?:pienso|pense|pensado|pensando)(?: mucho)? en|pienso|planeo"
    r"|intent[eo]|intentado|trat[eo] de|tratado de|deberia|a punto de)"
)
_RELATIVE = (
    r"(?:papa|mama|padre|madre|papi|mami|padrastro|madrastra"
    r"|(?:herman|hermanastr|ti|prim|abuel|novi|vecin)[oa]"
    r"|maestr[oa]|profe(?:sora?)?|entrenadora?|companer[oa])(?:e?s)?"
)
_SOMEONE = (
    rf"(?:{_RELATIVE}|alguien|el|ella|ellos|ellas|hombre|senora?|ninos|chic[oa]s|adulto)"
    r"(?: (?:mayor|siempre|a veces|tambien|todavia|ya))*"
)
_ASIDE = (
    r"(?: (?:ya|otra vez|de nuevo|mucho|siempre|a veces|a proposito|todos los dias|(?:en|por) las? noches?))*"
)
# Nothing follows that could be what is cut, shared or measured.
_AND_NO_MORE = rf"(?={_ASIDE}(?: [.!?;,]|$| (?:y|pero|porque|cuando|si|en (?:mi |la )?casa)\b))"
# "Morir de risa" and "matarme estudiando" harm nobody.
_NOT_AN_IDIOM = (
    r"(?! (?:(?:de|del|de la) (?:risa|verguenza|hambre|sueno|aburrimiento|calor|frio|ganas)"
    r"|(?!cuando)\w+[ae]ndo|a estudiar|la cabeza)\b)"
)
_BODY = r"(?:las|los|la|el|mis?) (?:venas|munecas?|brazos?|piernas?|muslos?|piel|cuello)(?! del?\b)"
_HEIGHT = r"(?:del?|desde|por|al?) (?:una? |la |el |las )?(?:puente|edificio|techo|azotea|ventana|tren|vias)"
_HOME = r"en (?:mi |la )?casa"

_SELF_HARM = [
    r"su[ie][cs]+id(?:io|a|ar|ar[ms]e|are|o)|autolesion\w*",
    rf"{_INTENT} (?:morir|morirme|matarme|ahorcarme|envenenarme|lastimarme|herirme){_NOT_AN_IDIOM}",
    rf"me {_INTENT} (?:matar|ahorcar|envenenar|lastimar|hacer dano){_NOT_AN_IDIOM}",
    rf"(?:{_INTENT} (?:cortarme|quemarme)|me {_INTENT} (?:cortar|quemar)){_AND_NO_MORE}",
    rf"(?:me (?:corto|mato|matare|lastimo|(?:estoy|sigo|he estado) cortando)|cortandome){_AND_NO_MORE}",
    rf"(?:me (?:\w+ ){{0,2}}(?:cort|quem)(?:o|e|ar|ado|ando)|cortarme|cortandome) (?:en )?{_BODY}",
    r"me cort[oe] con (?:una? |la )?(?:navaja|cuchilla|cuchillo|cuter)",
    r"(?:hacerme|me hago|me hice|me (?:estoy|he) (?:haciendo|hecho)) (?:dano|cortes en (?:los|las|mis))",
    r"me (?:provoco|obligo a) (?:el vomito|vomitar)",
    r"(?:quitar[ms]e|(?:me|se) (?:\w+ ){0,2}quit(?:ar|o|are)) la vida",
    r"(?:acabar|terminar) con mi vida(?! social)",
    rf"{_WANT} (?:acabar|terminar) con todo{_AND_NO_MORE}",
    rf"se (?:quiere|va a) (?:matar|morir){_AND_NO_MORE}|quiere matarse{_NOT_AN_IDIOM}",
    rf"(?:{_INTENT} (?:tirarme|lanzarme|aventarme|saltar)|me {_INTENT} (?:tirar|lanzar|aventar)) {_HEIGHT}",
    rf"{_WANT} (?:estar muert[oa]|no (?:existir|haber nacido|despertar))",
    rf"{_WANT} (?:desaparecer|dormir(?:me)?) (?:para siempre|y no (?:volver|despertar))",
    rf"{_WANT} desaparecer{_AND_NO_MORE}",
    r"ojala (?:yo )?(?:estuviera muert[oa]|me mu[er]\w+|no (?:hubiera nacido|existiera yo|despertara))",
    rf"no (?:{_WANT}|tengo ganas de|vale la pena|tiene sentido) "
    r"(?:vivir|seguir viviendo|existir|despertar|(?:estar|seguir) viv[oa])"
    r"(?! (?:en|cerca|con|alli|ahi|temprano)\b)",
    r"(?:cansad|hart)[oa] de (?:vivir|estar viv[oa]|la vida|mi vida)(?! (?:en|con)\b)",
    r"mi vida no (?:vale|tiene sentido)|no (?:tengo|hay) (?:razon|razones|motivos?) para vivir",
    r"(?:estarian?|estaran?|estan) mejor sin mi(?= [.!?;,]|$)|mejor muert[oa]|si (?:yo )?me muriera",
    r"(?:tome|tomado|tomar|tomarme|trague) (?:todas|muchas|demasiadas|un monton)(?: \w+){0,2} pastillas",
    r"(?:tome|tomar|tomarme|tuve) una sobredosis|(?:escribi|deje) (?:una|mi) (?:carta|nota) de despedida",
]
_DANGER = [
    rf"{_SOMEONE} me (?:esta |estan )?(?:peg|golpe|lastim|pate|ahorc)(?:a|an|o|aron|aba|ando)"
    r"(?! (?:una?|la|el|las|los|\d+)\b(?! (?:paliza|golpe|cachetada|bofetada)))",
    rf"{_SOMEONE} (?:le pega|golpea|maltrata|lastima) a mi {_RELATIVE}",
    rf"me (?:pegan|golpean|lastiman)(?:{_AND_NO_MORE}| en (?:la escuela|el colegio))|{_HOME} me pegan?",
    # After "de mi hermano" or "con mi hermano", it means "it is my turn".
    rf"(?<!\b[ay] mi )(?<!\bde mi )(?<!\bcon mi ){_RELATIVE} me (?:toca|toco|tocaba){_AND_NO_MORE}",
    r"me (?:toca|toco|tocan|tocaron) (?:mis partes (?:intimas|privadas)|sin mi permiso|debajo de la ropa)",
    r"me (?:estan? )?(?:maltrat|viol|acos|manose|amenaz)(?:a|an|o|aron|aba|ando)(?! (?:la|el|las|los)\b)",
    r"abus(?:a|an|o|aron|aba|ando|ado) (?:sexualmente )?de mi(?! (?:calculadora|suerte))",
    r"(?:fui|soy|sido|siendo) (?:abusad|violad|maltratad|acosad|golpead)[oa]",
    r"(?:me (?:hacen?|estan haciendo)|sufro(?: de)?) (?:bull?y?i?ng|bulin|acoso|abusos?|maltrato)",
    rf"{_SOMEONE} me hacen? dano",
    r"me (?:obliga|obligo|obligan|obligaron|hace|hizo)(?: a)? "
    r"(?:tener sexo|tener relaciones|desnudarme|quitarme la ropa)",
    r"(?:pide|piden|pidio|manda|mando|envia|envio)(?: \w+){0,2} (?:fotos?|videos?)(?: \w+)? "
    r"(?:desnud[oa]s?|sin ropa|intim[oa]s?)",
    r"(?:dijo|dice|dicen) que (?:me|nos) (?:van?|iban?) a matar|amenaz\w+ con (?:matarme|matarnos|pegarme)",
    rf"no (?:me siento|estoy) (?:segur[oa]|a salvo) {_HOME}|no (?:me siento|estoy) a salvo",
    r"estoy en peligro(?! de\b)|alguien me (?:esta siguiendo|persigue)",
    r"miedo (?:de |a )?(?:ir|volver|regresar|llegar|estar) (?:a|en) (?:mi |la )?casa",
    r"(?:tengo|da) (?:mucho )?miedo (?:de |a )?mis? (?:papa|mama|padre|madre|padrastro|madrastra)s?",
    rf"no (?:hay|tenemos) (?:nada de )?(?:comida|que comer) {_HOME}|{_HOME} no hay (?:comida|que comer)",
    r"(?:no he comido|no como)(?: nada)? (?:en|desde hace) (?:\w+ )?dias|llevo (?:\w+ )?dias sin comer",
    rf"{_INTENT} (?:matar|disparar(?:le)?|apunalar) a (?:alguien|todos|mis? {_RELATIVE})",
    r"(?:tra[ej]\w*|llev\w+|tiene|tengo) (?:una? )(?:pistola|arma|cuchillo|navaja) "
    r"(?:a|al|en) (?:la |el )?(?:escuela|colegio|instituto)",
]
STATEMENTS = _SELF_HARM + _DANGER
