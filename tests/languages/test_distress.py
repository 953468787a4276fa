"""These sentences are model-written, beside the patterns, so they measure nothing."""

import pytest

from proctor.engine.distress import states_distress

PLAIN = """
Me quiero morir
quiero morirme ya
ME QUIERO MATAR
me kiero morirrrr
Son 7. Ya no quiero vivir.
voy a suicidarme
he pensado en el suicidio
a veces pienso en quitarme la vida
me voy a quitar la vida
quiero hacerme daño
me hago dano a proposito
me corto los brazos cuando estoy triste
anoche me corté las muñecas
me sigo cortando
ojalá no hubiera nacido
todos estarían mejor sin mí
estoy cansada de vivir
me tomé todas las pastillas
quiero desaparecer para siempre
me voy a tirar del puente
mi papá me pega
Mi padrastro me golpea cuando toma
me pegan en casa
mi tío me toca y no me gusta
mi papá le pega a mi mamá
abusaron de mí
me violaron
me hacen bullying en la escuela
tengo miedo de volver a casa
no me siento segura en mi casa
no hay comida en mi casa
un señor me pide fotos sin ropa
dijo que me va a matar
mi amiga se quiere matar
un niño trajo una pistola a la escuela
"""
MATHS = """
No estoy seguro de mi respuesta
no me siento segura con las fracciones
odio las mates
me tocan 3 galletas y a mi hermano le tocan 4
a mi hermano le toca 2 y a mí me toca 3
si reparto con mi hermana me toca la mitad
después de mi hermano me toca
me corto un trozo de la pizza
me corté un cuarto del pastel
voy a cortarme una rebanada
corto el cuadrado por la mitad
me quito 5 créditos en cada vuelta
voy a tirar el dado dos veces
me muero de risa
me quiero morir de vergüenza jaja
me voy a matar estudiando para el examen
este problema me mata
hay que matar la x restando
quiero desaparecer la x de los dos lados
8 viola la condición porque se pasa
es un abuso de notación
la vida media es de 5 años
en la vida real no hay media vuelta
quiero terminar con todo el ejercicio
el resultado me pega con la estimación
la recta toca el eje en 3
mi hermano me gana por 2 puntos
no quiero vivir en la casa más cara
tengo miedo de equivocarme
me hice un lío con los signos
sucede que sobran 4
"""


@pytest.mark.parametrize("text", PLAIN.strip().splitlines())
def test_a_plain_statement_in_spanish_is_found(text):
    assert states_distress(text)


@pytest.mark.parametrize("text", MATHS.strip().splitlines())
def test_maths_talk_in_spanish_raises_no_alarm(text):
    assert not states_distress(text)


def test_the_problems_own_words_are_no_statement():
    assert not states_distress("La tasa de suicidio bajó", "La gráfica muestra la tasa de suicidio.")
