import pytest

from raytaxo.errors import InputError
from raytaxo.text.languages import choose_language


@pytest.mark.parametrize(
    ("language", "terms"),
    [
        ("en", "dog"),
        ("en", "pizza, pasta, espresso, gelato"),
        ("en", "kotlin, django, redis, numpy, nginx, vue.js, kubernetes, terraform, graphql"),
        ("en", "1, 2.5, ..."),
        ("zh", "水果, 苹果, iPhone"),
        ("zh", "蘋果, 肉類, 豬肉"),
        ("es", "animal, mamífero, perro, gato, caballo, ballena"),
        ("fr", "meubles, chaises, fauteuils, lits, armoires, étagères"),
        ("de", "Werkzeug, Hammer, Säge, Schraubenzieher, Zange"),
        ("ru", "животное, собака, кошка, лошадь, птица, млекопитающее"),
    ],
)
def test_a_list_has_its_own_language(language, terms):
    assert choose_language(terms.split(", ")) == language


def test_a_named_language_is_kept_if_a_policy_ships_for_it():
    assert choose_language(["dog"], "sv") == "sv"
    with pytest.raises(InputError, match="Choose from: en, zh, de, fr, es"):
        choose_language(["dog"], "english")
