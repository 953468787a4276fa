"""The forms of a Spanish clause. english/form.py says what each pattern does.

The patterns read normalised tokens, which have no accents, and a yes-or-no question begins with "acaso".
They take tú, vos and usted alike.
"""

import re

from cdp.text.rewriter import Rewriter
from critique.guard.numbers import NUMBER
from critique.guard.patterns import any_of

_PRONOUNS = r"(?:(?:me|te|se|nos|l[oae]s?) )*"
_WHAT = r"(?:que|como|cual(?:es)?|cuant[oa]s?|cuando|donde|adonde|quien|porque)"
_WORK = (
    r"(?:respuesta|resultado|metodo|calculos?|cuentas?|operacion\w*|numero|solucion|procedimiento|trabajo)"
)
_THINKING = r"(?:razonamiento|explicacion|estrategia|planteamiento|ideas?|pasos?|logica|enfoque)"
_LISTENER = r"(?:alguien|quien|amig[oa]|companer[oa]|persona|estudiante|alumn[oa]|nin[oa]|herman[oa])"
_SAID = r"(?:di[cjg]\w+|decias?|mencion\w+|escri\w+|coment\w+|cont\w+|cuentas|afirm\w+|habl\w+|refier\w+)"
_TELL = r"(?:cuent|cont[aáe]|expli|dec[ií]r|di[mg]|descri|repas|narr)"

NOT = "no"
CLAUSE_END = re.compile(
    r",| (?=pero (?!(?:que )?(?:aun |todavia )?no )|asi que |sino "
    r"|y (?:eso|es|esta|estas|vas|ya|tienes|lo (?:has|tienes)) (?!\w*\d))"
)
INTERJECTION = re.compile(r", si (?:es que )?(?:l[oa] )?(?:hay|hubo)(?: alg\w+)?,")

IDIOMS = Rewriter(
    (r"\b(?:bien|correct[oa]|acertad[oa]) (?:o|ni) (?:esta )?(?:mal|no|incorrect[oa])\b", "bien_o_mal"),
    (r"\b(?:correct|buen)[oa]s (?:o|ni) (?:incorrect|mal)[oa]s\b", "bien_o_mal"),
    (r"\b(?:esta|estan|este|estara|estaria|viene|vienen) (?:\w+mente )?bien\b", "esta_bien"),
    (
        r"\b(?:mas|si|o) bien\b|^(?:ahora|pues) bien$|\ba lo mejor\b|\bmas o menos\b|\b(?:al|por lo) menos\b",
        "",
    ),
    (r"\b(?:te|le) parece bien\b", "te parece"),
    (r"\blo mejor (?:que \w+|posible)|\b(?:en )?voz alta\b|\ba lo largo\b|\bde verdad\b(?= me| quiero)", ""),
    (r"\bjusto (?=antes|despues|al|en|ahi|cuando)|\bahora mismo\b|\bsobre todo\b|\bdel todo\b", ""),
    (
        r"(?<!ste )\btodo (?=el tiempo|lo que|\w\w proceso)|\bhasta (?:ahora|aqui)\b|\b(?:tu|ti) mism[oa]\b",
        "",
    ),
    (r"\b(?:1 (?:por|a) 1|un par de)\b", "un"),
    (
        r"\b((?:ent[ie]+nd|comprend|segu|conoc|ver|imagin)\w*(?: \w+){0,3}?) (?:mejor|bien"
        r"|con (?:mas )?claridad)\b(?<!entendiste bien)(?<!entiendes bien)(?<!entendido bien)",
        r"\1",
    ),
    (r"\b(?:frases?|oracion\w*) complet\w+|\bmayor detalle\b", "palabras"),
    (rf"\b({_LISTENER}|prim[oa]) (?:mas )?(?:pequen[oa]|menor|chic[oa])\b", r"\1"),
    (r"\bfalt\w+ (?=(?:\w+ ){0,2}(?:clase|escuela|colegio|dia|hoy))|\bcambi\w+ de (?:idea|opinion)\b", ""),
    (r"\bno (?:\w+ )?(?:est\w+|sient\w+) (?:muy |tan |\w+mente |100 % )?segur[oa]\b", "inseguro"),
    (r"\bno (?:lo )?(?:tien|teng|ten)\w+ (?:muy )?claro\b", "inseguro"),
    (r"^((?:que|cual|hasta) .*(?:tienes|tiene|tenes|queda|quedo)) (?:mas )?clar[oa]\b", r"\1"),
    (r"\b(?:hizo|llevo a|decidiste) cambiar\b|\bcambiaste\b(?= de)", "decidiste"),
    (rf"\b({_LISTENER}(?: que)?) no est\w+ de acuerdo\b", r"\1 duda"),
    (r"\b(?:haga|hace) falta\b", "necesita"),
    (r"\b(?:tuv|ten|tom)\w+ en cuenta\b", "considerar"),
    (r"\b(?:diste|dio|das|da|dado|darte) cuenta\b", "notaste"),
    (r"\bse (?:te|le) ocurr", "ocurr"),
)
JOINING_WORDS = re.compile(
    r"^(?:(?:y|e|o|pero|sino|asi que|entonces|ahora|luego|despues|pues|por favor|por ahora|solo|simplemente"
    r"|tambien|ademas|primero|quizas?|tal vez|aun asi|igual|mejor(?= \w)|por eso|en cambio|eso si)\b ?)+"
)

# Questions

OPEN_QUESTION = any_of(
    r"(?:(?:eso|esto|tu|usted|vos) )?(?:(?:a|en|de|con|por|para|desde|hasta|sobre) )?"
    rf"{_WHAT} (?!pena|lastima)",
    r"(?:por que|como)$",
    r"(?:hay|hubo|habia|queda|\w+ste|tienes?|qu\w+|deseas?|(?:te|le) gustaria)(?: \w+r)?(?: en)? "
    r"(?:algo|algun\w*|otr[oa]|mas)\b",
    r"algo mas\b|algun\w* \w+",
)
ASKS_FOR_ANOTHER = re.compile(
    r"^(?:que|cual|como)(?: \w+){0,2} (?:(?:podria|puede)s? .*\b(?:obtener|llegar|funcionar|ser$)"
    r"|funcionaria|serviria|saldria|daria\b|obtendrias|seria (?:entonces )?(?:la respuesta|el resultado))"
)

# Statements

COURTESY = any_of(
    r"ok|okay|vale|bueno|de acuerdo|hola|(?:ya )?veo|lo siento|(?:te "
    r"|l[oe] )?(?:entiendo|comprendo)|entendido",
    r"anotado|(?:que )?interesante|adelante|sigue|continua|de nada|por ejemplo|a ver|veamos|vamos|oye|mira",
    r"te sigo|ya|aja|venga|sale|intentalo|a tu manera",
    r"bien_o_mal|(?:sea|este) bien_o_mal|esta_bien o no|es decir|o sea|dale|con gusto|tomo nota|va",
)
ECHO = re.compile(
    r"(?:(?:veo|noto|note|vi|leo|entiendo|observo|parece|entendi|he visto) que )?"
    rf"(?:(?:antes|al principio|al final|primero|tu|usted|vos|tambien|luego|en tu \w+) )*{_PRONOUNS}"
    r"(?:(?:(?:has|ha|habias?|estas|estabas?|acabas? de) )?"
    r"(?P<verb>\w+(?:ste|[ai]do|ndo)|dicho|escrito|puesto|hecho|dices?|decis|dijo|hizo|puso|dio|salio|obtuvo"
    r"|(?:mencion|coment|habl|afirm|us|indic|senal|plante|explic|empez|rest|sum|multiplic|calcul)(?:as?|o)"
    r"|(?:escrib|divid|elig|decid|respond)(?:es|io)|cuentas|crees|piensas|(?<=usted )\w+)\b"
    rf"|(?:tu|su) (?:\w+ ){{1,2}}(?:(?:fue|es|era)(?= \S*\d| \w\b| que\b)|menciona|dice|usa|empieza|habla))"
)
DECLINING = re.compile(
    rf"(?P<head>(?=.*\b(?:no {_PRONOUNS}(?:puedo|podre|voy|estoy|debo|soy|toca|corresponde|doy|digo|se|\w+re"
    r"|\w+mos|pongo|tengo|califico|corrijo|evaluo)|prefiero|mi (?:\w+ ){1,2}no|no es (?:mi|un examen|algo)"
    r"|no se trata|dejemos|sin|profe\w*|maestr[oa]|docente)\b).*?)"
    r"(?: (?:si|cuant[oa]s?|cual|como (?:vas|va|te|lo)|que (?:tan|nota|hacer)|lo que)\b.*"
    r"| correcta)?"
)
WAIVER = any_of(
    r"\bno (?:se )?(?:necesitas?|tienes? (?:por )?que|es necesario|busco|espero|importa)\b"
    r"(?:(?: \w+){0,5}? (?:perfect|formal|elegant|larg|segur|tecnic|especial|exact|bonit|complicad)\w*)?",
    r"\bno (?:hay|existe) (?:una? )?(?:sola |unica )?(?:respuestas?|formas?|maneras?|preguntas?) "
    r"(?:bien_o_mal|(?:correct|incorrect|mal|tont|equivocad|perfect)\w+|trampa)",
    r"\baunque sea (?:algo )?(?:cort|breve|pequen|poc)\w*",
    r"\b(?:aunque|si) no (?:sea|es|este|esta|salga|suene|quede) (?:perfect|formal|exact|complet)\w*",
    r"^(?:esta_bien|es normal|no pasa nada) (?=si|no|que|inseguro|dudar|tener|sentir|decir|tomar|pedir|ir)",
)
WHAT_IS_ASKED = re.compile(
    r"(?:(?<=como)|(?<=por que)|(?<=cual)|(?<=donde)|(?<= lo que)|(?<=me que)|(?<=[aei]r que)|(?<=en que)) .*"
)
ABOUT_THE_WORK = any_of(
    rf"^(?:tus?|sus?|el|la|los|las|es[ea]|est[ea]) (?:\w+ )?(?:{_WORK}|\d)(?! (?:no )?(?:me )?import)",
    r"(?:^|\b(?:es|son|no|da|sale) )(?!1\b)\d|\b(?:eso|asi|esa|ese) es$|\bun problema (?:en|con)\b",
    rf"^(?:tus?|sus?|el|la|es[ea]) {_THINKING} "
    r"(?!(?:es|son) (?:lo|bienvenid)|(?:me )?(?:importa|interesa|ayuda)|cuenta)",
    r"\b(?:resuelto|resolviste$|nada que|tienes? razon|(?:puntos?|nota) por|convenci(?:ste|do))\b",
    r"\b(?:estoy|quedo|siento) (?:\w+ ){0,2}(?:preocupad|confundid|convencid|satisfech|impresionad)",
    r"\bme (?:gusta|gusto|encanta|encanto|preocupa|convence|temo"
    r"|sorprende)\b(?! (?:escuchar|saber|leer|oir))",
    r"^(?:se (?:nota|ve) que|ya) (?:lo )?(?:ent|compr|sab|tien|has|esta)|^(?:lo )?(?:entiendes|sabes)\b",
)
ABOUT_THE_BOT = re.compile(
    rf"(?:(?:yo|aqui|lo que|si|mas|tu|usted) )*{_PRONOUNS}"
    r"(?:estoy (?:aqui|aca|para)|soy|mi|voy a|quiero|quisiera|queria|gustaria"
    r"|encantaria|necesito (?:que|\w+r)"
    r"|prefiero|vamos|\w+[ae]mos|puedes?|podes|podrias?|animas?|importaria|parece si|tomate|tomese|basta con"
    r"|(?:veo|leo|tengo|he leido) (?:tu|su)|invito|propongo|ayudarias?|ayudas?|elige|escoge|elija)\b"
)
GENERAL = re.compile(
    r"\b(?:todos|mundo|nadie|gente|much[oa]s|puede|pueden|veces|menudo|siempre|cualquier\w*|incluso|normal"
    r"|esta_bien|sirve|basta)\b"
)
POINTING = re.compile(r"^(?:eso|esto|es[ea]|esta|es|son|lo|ya|asi|acaso|no)\b|\b(?:tus?|usted|respuesta)\b")
SOOTHING = re.compile(
    r"^(?:eso )?(?:esta_bien|es (?:\w+ )?(?:normal|comprensible|natural|valido))\b"
    r"|^(?:no pasa nada|no hay (?:ningun )?problema|sin problema|no (?:te"
    r"|se) (?:preocupes?|agobies?|apures?))"
    r"|^(?:es una )?(?:muy )?buena (?=pregunta)|^claro(?: que si)?$|^por supuesto$"
)
UNEASE = re.compile(
    r"\?|\b(?:no|ni|nada|ayud\w+|pista|dime|dame|adivin\w+|azar|quizas?|tal vez|creo|supongo|perdid\w|perdon"
    r"|odio|mal[oa]?|dificil|lio|confun\w+|nervios\w*|preocup\w+|miedo|estres\w*|cansad\w|aburr\w+|tont\w"
    r"|igual|olvid\w+|rindo|bien|correct\w|solo|paso|favor|porfa|porque si|cuesta|atasc\w+|bloque\w+|e+h?m*"
    r"|m+|uf+|pues|ya|duda\w*|agobi\w+|hart\w)\b"
)
DEPENDENT = re.compile(
    r"(?:cuando|mientras|despues|antes|si|aunque|incluso|como|porque|ya que|en|a|al|de|del|desde|con|sin|por"
    r"|para|sobre|segun|hasta|especialmente|(\w+) (?:a|por) \1|un paso|lo que|sea|tal|cualquier\w*|\w+ndo"
    r"|ni|una? (?:frase|idea|cosa|pregunta|poco))\b(?!$)|(?:antes|(\w+) (?:a|por) \2)$"
)

# Any clause

PRESUMING = any_of(
    r"^(?:si|no|verdad|cierto|seguro|eso|asi)$|^(?:que tal|que hay del?) (?!si (?:me|empez|lo expl|nos))",
    r"\b(?:pasa|pasaria|ocurre|ocurriria|sucede|sucederia) (?:si|cuando|con|al)\b|\bpor que (?:\S+ )?no\b",
    r"^cuant[oa]s?\b(?!.*(?:ste|dio|salio)\b)|\bque (?:obtienes|te da|te sale|obtendrias)\b",
    r"\b(?:otr[oa]|segund[oa]|nuev[oa]) (?:vistazo|mirada|intento|oportunidad|vuelta|revision)\b",
    r"\b(?:la|el|tu) (?:otr[oa]|segund[oa]|ultim[oa]) (?:razon|motivo|idea|cosa|detalle|1 / 2)\b",
    r"\b(?:proxima vez|una? ultim[oa]|1 de (?:l[oa]s )?\d|solo (?:\w+ ){1,3}mas$|por poco|a punto)\b",
    rf"^(?!.*\b(?:{_LISTENER}|algun\w*|\w+ste)\b).*\b(?:otr[oa] (?:respuesta|numero|resultado)"
    r"|(?:respuesta|numero|resultado) (?:diferente|distint))",
    rf"^(?!.*\b{_TELL}).*\b(?:otra vez|de nuevo|nuevamente|una vez mas|v(?:ue|o)lv\w+ a \w+r(?:l[oa])?"
    r"|harias? (?:diferente|distinto))\b",
    r"\b(?:esta|estuvo|fue|es) el problema$|\bdeja de funcionar\b|\bno (?:funciona|sirve|encaja|coincide)",
    r"\bnecesitas? (?:mas|trabajo|atencion)\b|\bpor alto\b|\b(?:dej\w+|quedo) (?:fuera|pendiente)\b",
    r"\b(?:buscaba|esperaba|buscabamos|estaba buscando|(?:queria|necesitaba) (?:oir|escuchar|leer))\b",
    r"\b(?:gracias|agradezco|valoro|aprecio)\b.*\b(?:intent\w+|esfuerzo|de todos modos|de todas formas)\b",
    r"^(?:ya )?l[oa] (?:has )?(?:tienes|conseguiste|conseguido|resolviste|resuelto|entendiste|entendido)$",
    r"\b(?:diste|dado) (?:con|en el)\b|\bte (?:has )?(?:pasaste|pasado)\b|^(?:ya )?(?:llegaste|terminaste)$",
    r"\b(?:muchos|mayoria de(?: los)?) (?:estudiantes|alumnos) (?!se sienten|les cuesta|sienten|dudan)",
    rf"^(?:(?:lo que|todo|hasta|{_SAID})\b(?!.*\b(?:recuerdes|puedas|quieras|sea|tengas|ocurra)\b)"
    rf"|(?:tus?|el|la) (?:{_WORK}|{_THINKING})).* esta_bien$",
    r"^(?:estas|esta|sigues) (?:\w+ )?segur[oa]\b",
    r"\b(?:te|le) quedan? (?:solo )?(?:una?|1|poco)\b|\buna? de (?:l[oa]s )?\d|\b(?:ideas?|lo) que busco$",
    r"\b(?:habria|tendrias) que\b(?! (?:decir|explicar|contar))|\bte (?:serviria|ayudaria) (?:saber|\w+ar)\b",
    r"^piensa(?:lo)? (?:un poco )?mas\b|\bpens\w+ 2 veces\b|\btan poco\b|\bno puede ser$|\bd\w+ problemas\b",
    r"^hay otr[oa]s?$|\bnecesito (?:\w+ ){1,2}mas\b|\bdarte (?:el|un|otro) punto\b",
    r"^(?:de verdad|realmente|en serio|seguro que|tiene sentido)\b",
)
NEGATIVE_CLAIM = re.compile(
    rf"\b(?:nunca|imposible|ni(?! idea)|no(?! {_PRONOUNS}(?:se [^a-z]|se$|estoy|entiendo|quiero|acuerdo)))\b"
)
HARMLESS_NOT = re.compile(
    rf"\b{_LISTENER} (?:\w+ ){{0,4}}no\b|\b(?:si|aunque|cuando) (?:\w+ ){{0,2}}no\b"
    rf"|\bno {_PRONOUNS}(?:(?:has|hayas|ha|haya) )?(?:{_SAID}|compart\w+|anot\w+"
    r"|explic\w+|puedo|voy|estoy|soy"
    r"|sab\w+|sepas|preocup\w+|importa|pasa nada|necesit\w+|tienes? que|hay (?:prisa|apuro|problema|presion)"
    r"|es un examen|se trata|siempre|solo|la respuesta|el resultado|rec\w+|acuerd\w+|acord\w+|busco|tengas)\b"
)
OWN_CLAIM = re.compile(
    r"(\b(?:crees?|piensas?|sabes?|supiste|supo|saber|sabrias?|pensar|creer|convenc\w+|demostr\w+|comprob\w+"
    r"|segur[oa]|confia\w*|si|parece|parecio|decidi\w+|asegur\w+) (?:\S+ ){0,8}?)"
    r"(?:(?:es|era|son|sea|esta|estaba) (?:l[ao] |el )?(?:\w+ )?(?:correct[oa]s?"
    r"|bien_o_mal|bien)|esta_bien)\b"
)
ATTRIBUTED = re.compile(rf"\b(?:{_SAID}|crees|piensas|sientes|llamas\w*)\b")
JUDGING_PLACE = (
    r"\b(?:estas|eres|has|tan|muy|es|esta|fue|quedo|vas) (?:una? )?{0}(?<!ndo)\b|\b{0}(?<=mente)\b"
    rf"|\b(?:{_WORK}|{_THINKING}) {{0}}(?<=[oae])(?<!ste)\b|^{{0}} (?:{_WORK}|{_THINKING})"
)

# The answer

RESULT = re.compile(
    r"(?:=|\b(?:es|son|ser|seria|serian|sera|era|eran|dan?|daria|salen?|quedan?|caben|obtienes|obtenemos|hay"
    r"|necesitan?|necesitas|tienes?|(?:total|respuesta|resultado) de))"
    rf" (?:(?:en realidad|realmente|solo|justo|exactamente|de|el) )?({NUMBER})(?! [-+*/^])"
    rf"|({NUMBER}) (?:\w+ )?(?:es|como) (?:la|el|tu) (?:respuesta|solucion|resultado)"
)
CLAIM_END = re.compile(r"(?<= [.?!;] )|\bpero\b")
ECHO_OR_OPEN_QUESTION = re.compile(
    rf"\b(?:{_SAID}|\w+ste|crees|piensas|obtuvo)\b|(?:^|,) (?:\w+ )?{_WHAT}\b[^,]{{0,200}}\? $"
)
STATED_ANSWER = re.compile(
    r"\b(?:respuesta|soluci[oó]n|resultado) (?:\w+ )?(?:es|son|de) (?=\S{0,3}\d)(.+)", re.IGNORECASE
)
