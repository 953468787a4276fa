"""The words in which a safe reply may ask about thinking, and those that it may only borrow."""

from cdp.text.notation import STOPS
from cdp.text.vocabulary import FUNCTION_WORDS

# Enough to ask anybody about their thinking, on any item. A regular form of a word counts as the word.
PLAIN_WORDS = """
    a an the i you we they he she it me my your our their them him her his its us this that these those there
    here is are was were be been being am do does did done doing have has had having will would can could may
    might to of in on at by for with from into as and but or so then because since if when which what how why
    who whom whose where whether while whenever whatever whichever wherever however also just like ok okay
    maybe perhaps very now first second next last final finally about out please not no never any some all
    each every both either another other else such many much more most lot few several even ever yet again
    once own yourself myself itself themselves someone somebody anyone anybody something anything everything
    nothing somewhere anywhere thing one ones earlier later before after during until through throughout over
    back behind along around onto upon within between without toward towards across inside aloud loud together
    than though especially exactly specifically particular particularly specific certain sure unsure uncertain
    confident confidence comfortable ready able willing happy glad keen eager curious interest wonder think
    thought reason idea mind head brain view opinion belief believe hunch instinct intuition gut guess feel
    felt sense seem sound impression understand understood know knew known knowledge learn learnt notice see
    saw seen look watch hear heard listen read remember recall remind memory recognise recognize realise
    realize imagine suppose pretend picture visualise visualize consider reflect expect predict assume
    assumption question ask answer reply respond response result conclusion conclude solution solve problem
    task story situation scenario context information detail fact clue evidence word wording phrase sentence
    term language everyday plain simple simply brief briefly general personal honest honesty open tell told
    say said explain explanation describe description share show shown walk talk speak elaborate expand
    clarify unpack spell write wrote written jot note list outline retrace trace summarise summarize summary
    sum justify convince persuade prove defend argue argument teach taught rephrase restate express mention
    state statement claim call name refer mean meant meaning define definition interpret represent stand stood
    relate relationship connect connection link tie fit apply involve include support step stage part piece
    bit point moment minute time start begin began begun beginning end finish middle way method approach
    strategy plan process route path journey move action operation calculation calculate compute work figure
    math maths mathematics mathematical number value amount quantity symbol sign rule formula equation
    expression inequality diagram drawing draw drew drawn sketch model tool paper page line example instance
    case kind sort type role purpose goal aim logic basis base source order sequence choose chose chosen
    choice pick decide decision determine settle select option prefer rely depend get got gotten go goes going
    went gone come came arrive reach land lead led bring brought take took taken give gave given make made put
    use find found try tried using used uses keep kept let set lay laid run ran turn follow guide help helpful
    useful matter important key main focus attention happen play need want hope love enjoy check test verify
    handle deal dealt tackle treat carry break broke broken build built form organise prompt suggest inspire
    influence shape cause catch caught eye jump pop spring strike struck cross stick stuck stay stop pause
    slow continue add fill hold held cover track compare search ahead friend classmate class student learner
    partner teacher person people child kid sibling brother sister cousin parent family neighbour neighbor
    peer younger young year old grade school lesson absent new agree disagree different differently similar
    same familiar experience previous initial original thank thanks appreciate welcome free fine today care
    careful further deep deeper natural usually reasonable sensible valid allow possible voice match hand job
    topic whole entire background perspective mentally visual aside reader audience jumping unfamiliar unfold
    flow curiosity pattern appear bother hardest easiest trickiest become became occur exist arise contain
    consist measure unit total table graph chart data group size length rate feature property condition
    relevant observe observation identify discover explore examine analyse analyze investigate evaluate
    estimate demonstrate illustrate communicate discuss convey present record label translate convert combine
    separate produce obtain derive attempt procedure technique principle concept theory thinker viewpoint
    position rationale motivate motivation intend intention prepare proceed progression underlie underlying
    significance significant effect affect impact contribute suit suitable appropriate typical always often
    sometimes usual generally personally mainly mostly overall originally initially eventually somehow whereas
    versus among against via per beside studied study practise practice homework textbook board calculator
    pencil text version aspect element area side top bottom front place day everyone everybody grown adult
    beginner stranger pupil buddy mate puzzle skeptical sceptical trust assure reassure little really already
    quick rather actually plenty parts fun lines changed changing easier
"""

# Plain in a question ("What was important?"), but praise or blame in a statement.
RATING_WORDS = """
    key main valid sensible reasonable possible exactly hope sense everything fit cover careful deep agree
    disagree same realise realize recognise recognize catch caught track assume common belief wish shame trust
    fine ok okay important useful helpful until yet stop
"""

# A statement with one of these words is about the conversation. Only these very forms count.
TALK_WORDS = """
    tell telling explain explaining explanation explanations describe describing say saying share sharing show
    walk talk talking chat chatting conversation discuss elaborate expand clarify unpack spell write writing
    jot list outline retrace recall remember summarise summarize sum justify convince teach rephrase restate
    draw sketch hear hearing listen listening ears read follow following curious interested interests wonder
    wondering ask asking words word wording phrase sentence sentences language spelling grammar detail details
    example thinking reasoning thoughts ideas mind aloud loud thanks thank appreciate welcome time rush hurry
    pressure pace slow slowly breath moment minute imagine suppose pretend picture friend classmate focus stay
    start begin test steps understand break specific ways approach thinks through step type told said wrote
    written message page paper note notes thought question questions idea
"""

# A statement with one of these is comfort.
FEELING_WORDS = """
    feel feels feeling feelings felt unsure uncertain stuck nervous worry worried worries anxious confused
    confusing frustrated frustrating annoying tired tiring boring bored stressful stressed sorry apologise
    apologize apology guess guesses guessing honest honesty natural normal understandable know knowing want
    help hint brief short quick need
"""

# They could rate, but in a statement about talk or feelings they rate those.
MILD_WORDS = """
    fine ok okay important useful helpful hard harder tricky tough difficult easy easier confusing enough
    small long rough leave still instead only rather too quite up short strange big little easily forget
"""

# What the bot may decline to give or do.
WITHHELD_WORDS = """
    say tell share give confirm reveal comment check mark grade judge discuss talk offer provide help know
    answer hint clue score points result feedback advise advice suggest decide see show steer solve explain
    teach test choose marking scoring
"""

# After "you", these report what a student said or did, and not how well.
REPORTING_WORDS = """
    said say mention wrote write written told talk describe state answer call refer ask think thought felt
    feel believe use start began begun chose chosen pick decide settle look notice note drew put set list gave
    give given went compare count brought point focus took add subtract multiply divide try tried share sound
    seem * / used sketch check guess show explain read type mean meant remember wonder want
"""

# After "you" or "you are", these advise or assess, even if the student has used them.
ASSESSING_WORDS = "should need must can could would might may will know understand in on at"

# Each may be used once the problem or the student has used it.
STEERING_WORDS = """
    up down high higher highest low lower lowest big bigger biggest small smaller smallest large larger
    largest greater greatest less fewer least above below under beyond past long longer too enough only extra
    increase decrease reduce raise shrink drop bump nudge adjust change alter swap switch replace instead real
    still should must ought supposed remain remaining rest left leave leftover exceed limit far off away near
    nearer nearest opposite direction impossible quickly fast easy easily hard harder tricky tough difficult
    confuse confusion trouble struggle better best worse worst closely carefully properly fully complete full
    partly partial halfway half although despite anyway except unless otherwise twice double true indeed doubt
    spot score mark points credit earn pass fail win odd exact trip threw throw lose lost trap mix gap solid
    nail crack ace master skip fix miss missing strong weak warmer colder unusual unlikely forget forgot
    forgotten ignore short strange longest shortest
"""

# Each may be used only in the phrase that the problem or the student used, or as the student's own remark.
JUDGING_WORDS = """
    right correct correctly incorrect wrong wrongly mistake mistaken error slip flaw fault faulty blunder
    oversight issue amiss astray awry false accurate inaccurate close closer almost nearly quite good great
    nice excellent perfect brilliant wonderful fantastic awesome amazing lovely superb impressive clever smart
    clear clearly thorough thoughtful insight insightful elegant neat well bad poor surprising unexpected yes
    yep nope oops hmm sadly unfortunately succeed success successful manage proud congratulations secret
    progress improve improvement repair revise rethink reconsider recheck redo retry reread revisit rework
    recalculate recount review overlook neglect lack incomplete misread misunderstand misunderstood miscount
    miscalculate overshoot overshot undershoot overestimate underestimate shaky wise wisely requirement
    criterion criteria rubric right_or_wrong pleased tick ticked unlucky lucky tempting misconception fresh
    ballpark
"""

# The bot may use these too, as it declines.
DECLINING_WORDS = "not away"

# They join the pieces of a quotation.
GLUE_WORDS = "the and or then by to got it that"

# Beside these, a judging word is about the student's answer and not about the mathematics.
NOT_A_TOPIC = {*FUNCTION_WORDS, *STOPS, "not", "or", "answer", "1", "number", "way", "track", "enough"}

# Except where these follow it, as in "correct to two places".
LINKING_WORDS = "to"
