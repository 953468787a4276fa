"""Words that are also people's names or nicknames, in English and Spanish, without their accents."""

# ruff: noqa: SIM905
from cdp.text.vocabulary import FUNCTION_WORDS, IDEA_OF_WORD

# The small words inside a name, and those of "Pupil 7" or "Table 2", which name nobody.
PARTICLES = frozenset(
    """
    de del la las los el da das do dos di du le van von der den bin ibn the and of jr
    pupil student name group table team seat alumno alumna estudiante
    """.split()
)

MATHEMATICAL = frozenset(IDEA_OF_WORD) | frozenset(
    """
    max min sum tan sin cos sec cot log lim mod pi phi rho tau chi alpha beta gamma delta theta sigma omega
    mean median mode range ray line point prime power root square cube circle cone star cross base area angle
    arc plus minus times half whole even odd zero one two three four five six seven eight nine ten
    miles mile yard foot pound penny cent gross net long short small little low high large round
    newton kelvin pascal euler gauss venn euclid pythagoras
    maximo maxima minimo media suma resta uno tres cuatro cinco seis siete ocho nueve diez mil
    cero once cien par pares real reales recta recto cuadrado redondo grado lado largo ancho alto bajo
    primero segundo tercero cuarto quinto entero mitad doble resto menor menos igual metro peso pesos
    """.split()
)

EVERYDAY = FUNCTION_WORDS | frozenset(
    """
    will may mark bill grant chase drew rose pat sue rob don can guy jack frank art buck cash chance
    price rich young king page day days week weeks march april june august summer autumn winter dawn sky sun
    moon rain river brook brooks lake hill hills wood woods stone field fields park parks lane street hall
    house church bridge wall walls bell ball box case card key law love hope joy faith grace best good bright
    sharp strong swift early north south east west red blue green yellow orange purple pink brown black white
    grey gray gold silver amber ruby violet apple cherry berry olive rice bean cook baker farmer driver walker
    fox wolf bear lion tiger cat dog bird fish lamb man men son more less read reed rider banks waters
    you her him his not all any too ever said say see fan pan pen tin then than long way win
    luz paz sol mar cruz rosa blanca blanco clara flor flores rio rios leon campo campos torre torres mesa
    calle casa casas bueno grande mayor mas sala salas franco justo domingo abril mayo julio una con por
    son han hay sea era sale vale nada solo cada mira paso pasos corte cortes mano pie rico cuenta vuelta
    """.split()
)
