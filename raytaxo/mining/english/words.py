"""The closed word lists that English extraction relies on."""

from raytaxo.text.terms import word_set

# "A kind of boat" and "a range of boats" both speak of boats.
KINDS = word_set("""
    kind type sort form variety example instance species subspecies breed subtype subclass category
    class genus subgenus subcategory sub-category subset case item style brand make strain one
""")
GROUPS = word_set("group family subfamily superfamily order suborder phylum clade member subgroup")
AMOUNTS = word_set("""
    range number array host lot plenty majority dozen hundred thousand million amount quantity
    diversity selection assortment multitude couple handful percent
""")

# Nouns that name no class, in either role.
EMPTY = (
    (KINDS - word_set("species subspecies genus breed strain brand style"))
    | AMOUNTS
    | word_set("""
    thing other another something anything nothing everything someone anyone everyone none way
    result consequence reason cause purpose goal aim advantage disadvantage difference exception
    fact idea answer question point aspect detail rest lack use part portion half end side former
    latter following same opposite term name acronym abbreviation synonym figure today etc basis key
    step outcome benefit possibility evidence importance focus yesterday member time extent degree
    level remainder respect addition group representative partner reference characteristic advance
    contributor target remnant
    definition survivor version
    """)
)
# Empty alone, but a class once an adjective narrows them: "ethnic group", "prime number".
NAMED_BY_ADJECTIVE = word_set("group part number quantity figure name use style host order")
# Nouns that say little without what follows "of": a gene is a "segment of DNA", not a "segment".
RELATIONAL = word_set("""
    segment cluster body source formation gain loss mass layer piece collection set series sequence
    bundle pair stretch product sum combination mixture extension absence presence center centre
    site component feature property aspect portion part production release removal breakdown cause
    introduction transfer
""")
PLURAL_MODIFIERS = word_set("""
    sports arts sales systems communications telecommunications weapons arms savings news species
    materials operations rights services games electronics physics mathematics graphics diabetes
    measles herpes rabies goods customs clothes
""")
# Nouns that point to something named elsewhere, and so are no one's hyponym.
POINTERS = word_set("""
    problem solution effect function role feature factor process product source component
    characteristic structure condition situation group approach method mechanism response change
    challenge task object area region place property value system model option choice
""")

# Modifiers that count, judge or point, and so are no part of a term.
VAGUE = word_set("""
    other many several various numerous certain some few more most less least much such same own
    different additional further similar related particular specific common typical usual important
    major main key popular famous well-known notable familiar prominent significant useful good
    great excellent best better first second third last next following above previous only single
    multiple diverse possible potential so-called distinct unique special general individual known
    given select respective remaining leading interesting classic prime top favorite favourite
    crucial critical whole entire actual necessary countless associated principal
""")
# Participles that act as verbs even straight before a noun.
VERBAL = word_set("""
    using containing including having involving making producing forming causing creating providing
    requiring allowing being becoming giving taking following lacking affecting leaving resulting
    called termed named considered given made used found formed deemed labeled produced
""")
# Uncountable nouns that can stand where a pattern asks for a plural.
COLLECTIVE = word_set("""
    equipment furniture wildlife livestock software hardware clothing machinery produce cattle fish
    food fruit seafood poultry vegetation jewelry jewellery footwear personnel staff aircraft data
    media cutlery luggage infrastructure waste plankton
""")

# "Diseases of dogs such as ..." may go on to name diseases, as "leaves of trees such as" does not.
# Ailments are named in the singular, and attackers in the plural.
AILMENTS = word_set("disease disorder illness infection ailment infestation cancer")
ATTACKERS = word_set("pest parasite parasitoid pathogen predator enemy competitor grazer")
BROAD_HOSTS = word_set("""
    animal plant crop organism vegetable fruit cereal grain tree flower mammal bird fish insect pet
    vertebrate invertebrate livestock species host organ tissue
""")
# English plurals, which after a genus are no species: "Anopheles larvae".
LATIN_PLURALS = word_set("larvae pupae algae hyphae antennae fungi nuclei cocci bacilli cacti loci")

PRONOUNS = word_set("i you he she it we they there here this these those that which who what one")
ARTICLES = word_set("a an the")
NEGATIONS = word_set("no not neither nor never none without cannot")
# A subject under one of these is not the whole class: "some bacteria are pathogens".
PARTIAL = word_set("""
    this these those that some many most few several certain other another such one either its their
    his her our your my only first second third last next main same
""")
POINTING = word_set("this these those its their another")
CLAUSE_OPENERS = word_set("""
    , ; : — – - • > # | . that because while whereas although though since but so yet as thus
    therefore however
""")
PREPOSITIONS = word_set("""
    of in on at by for with from to into within between through as than about during over under
""")
AUXILIARIES = word_set("is are was were be been being has have had")
# Words after which "that" introduces a fact.
ASSERTING = word_set("""
    know knows known knew recall remember note notice show shows showed shown found discovered
    learned mean means given fact is
""")
# "A fake gun" is no gun.
UNREAL = NEGATIONS | word_set("fake false few former alleged supposed imaginary would-be")
CHANGES = word_set("""
    change variation increase decrease reduction difference rise drop shift decline response access
    exposure damage interaction relationship
""")
NEVER_NOUNS = PRONOUNS | NEGATIONS | PREPOSITIONS | AUXILIARIES | VERBAL
