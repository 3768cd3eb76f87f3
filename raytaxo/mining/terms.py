"""When two spellings are the same term."""

import re
import unicodedata
from functools import lru_cache

from raytaxo.chinese import simplified


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_UNCHANGED = word_set("""
    news series species subspecies means diabetes rabies scabies herpes measles mumps rickets caries
    shingles aids feces faeces lens gas bias atlas canvas pancreas alias chaos cosmos ethos asbestos
    rhinoceros thermos biceps triceps forceps corps clothes scissors trousers jeans pants goods
    headquarters billiards checkers darts molasses pons christmas mars texas athens wales kubernetes
    data media pliers tongs tweezers shears pajamas binoculars sunglasses
""")
_IRREGULAR = dict(
    pair.split(":")
    for pair in word_set("""
    children:child people:person mice:mouse lice:louse geese:goose feet:foot teeth:tooth oxen:ox
    men:man bacteria:bacterium fungi:fungus nuclei:nucleus stimuli:stimulus cacti:cactus loci:locus
    radii:radius alveoli:alveolus villi:villus bronchi:bronchus bacilli:bacillus cocci:coccus
    pili:pilus sori:sorus asci:ascus thalli:thallus alumni:alumnus genera:genus corpora:corpus
    criteria:criterion phenomena:phenomenon mitochondria:mitochondrion ganglia:ganglion taxa:taxon
    protozoa:protozoan phyla:phylum flagella:flagellum cilia:cilium ova:ovum strata:stratum
    septa:septum atria:atrium spectra:spectrum curricula:curriculum epithelia:epithelium
    mycelia:mycelium sporangia:sporangium stomata:stoma plasmodesmata:plasmodesma indices:index
    matrices:matrix vertices:vertex appendices:appendix helices:helix cortices:cortex axes:axis
    testes:testis crises:crisis oases:oasis diagnoses:diagnosis neuroses:neurosis quizzes:quiz
    psychoses:psychosis mycoses:mycosis symbioses:symbiosis menus:menu emus:emu gurus:guru skis:ski
    taxis:taxi kiwis:kiwi safaris:safari tsunamis:tsunami alkalis:alkali buses:bus lives:life
    algae:alga larvae:larva vertebrae:vertebra antennae:antenna hyphae:hypha formulae:formula
    pupae:pupa amoebae:amoeba nebulae:nebula setae:seta papillae:papilla mycorrhizae:mycorrhiza
    topics:topic clinics:clinic fabrics:fabric plastics:plastic antibiotics:antibiotic comics:comic
    characteristics:characteristic narcotics:narcotic analgesics:analgesic cosmetics:cosmetic
    ceramics:ceramic epidemics:epidemic pandemics:pandemic critics:critic republics:republic
    metrics:metric diuretics:diuretic anesthetics:anesthetic relics:relic tactics:tactic epics:epic
    heuristics:heuristic antiseptics:antiseptic antipsychotics:antipsychotic mosaics:mosaic
    syndesmoses:syndesmosis synchondroses:synchondrosis metastases:metastasis prognoses:prognosis
    """)
)
# Singulars whose final "e" the rules below would take for part of the plural ending.
_KEEP_E = word_set("""
    cookie movie calorie kilocalorie pie tie lie brownie smoothie prairie zombie collie magpie genie
    necktie hoodie selfie rookie niche ache headache cache quiche avalanche moustache mustache shoe
    toe canoe oboe aloe hoe foe floe horseshoe mistletoe use cause house mouse clause pause spouse
    blouse fuse abuse excuse muse grouse mousse impasse
""")
_ENDINGS = [
    (re.compile(plural + "$"), ending)
    for plural, ending in [
        (r"(?<=[a-z]{2})ies", "y"),
        (r"(kni|wi)ves", r"\1fe"),
        (r"(lea|loa|thie|hoo|scar|dwar|wol|shel|cal|hal|^el)ves", r"\1f"),
        (r"(the|ly)ses", r"\1sis"),
        (r"(ss|sh|ch|x|zz|tz|o|[^ao]us|^gas|^lens|^bias|^atlas|^canvas|^iris)es", r"\1"),
        (r"(?<![sui'’])(?<!ic)s", ""),
    ]
]
_COMPOUND_MEN = ("women", "smen", "firemen", "policemen", "fishermen", "chairmen", "gentlemen")


@lru_cache(maxsize=1 << 16)
def singular(word: str) -> str:
    """The singular of an English noun. Singulars, "news" and "virus" among them, stay as given."""
    lower = word.lower()
    if word[-1:] == "s" and word[:-1].isupper() and len(word) > 2:
        return word[:-1]  # RNAs
    if len(word) < 3 or lower in _UNCHANGED or word.isupper():
        return word
    if "-" in word:
        start, _, last = word.rpartition("-")
        return f"{start}-{singular(last)}"
    if lower in _IRREGULAR:
        return word[0] + _IRREGULAR[lower][1:]
    if lower.endswith("bacteria"):
        return word[:-1] + "um"
    if not lower.endswith("s"):
        return word[:-2] + "an" if lower.endswith(_COMPOUND_MEN) else word
    if lower[:-1] in _KEEP_E:
        return word[:-1]
    for plural, ending in _ENDINGS:
        if plural.search(word):
            return plural.sub(ending, word)
    return word


@lru_cache(maxsize=1 << 18)
def term_key(term: str) -> str:
    """The term without regard to case, spacing, number or Chinese script."""
    words = (
        unicodedata.normalize("NFC", term).casefold().replace("_", " ").replace("’", "'").split()
    )
    if words:
        head = words.index("of", 1) - 1 if "of" in words[1:] else -1
        words[head] = singular(words[head])
    return simplified(" ".join(words))


def lookalike_plural(key: str) -> str:
    """A plural like "kikis" is its own key, since it cannot be told from "analysis"."""
    return f"{key}s" if key.endswith(("i", "u")) else key


def head_keys(key: str) -> list[str]:
    """Ever shorter endings of a key: "small marine mammal" gives "marine mammal" and "mammal"."""
    if is_chinese(key):
        return [key[at:] for at in range(1, len(key))]
    phrase, of, _ = key.partition(" of ")
    words = phrase.split()
    return [" ".join(words[at:]) for at in range(0 if of else 1, len(words))]


def is_chinese(text: str) -> bool:
    return "\u3400" <= text[-1:] <= "\u9fff"
