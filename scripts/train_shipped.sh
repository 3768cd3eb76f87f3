#!/usr/bin/env bash
# Trains the shipped policies, in about two hours of one core with bfloat16.
# Usage, from the top of the checkout: scripts/train_shipped.sh DATA WORK [STAGE]...
# raytaxo/policy/shipped/README.md says what DATA must hold.
set -euf
data=$(realpath "$1") work=$(realpath "$2") shipped=$PWD/raytaxo/policy/shipped
shift 2
sets=$work/data
train() { python -m raytaxo.train shipped registered=false actors.count="${ACTORS:-1}" "$@"; }
english=("data.leave_out=[$data/bansal/dev.ptb,$data/bansal/test.ptb]" "data.held_out=$sets/held_out")
multilingual=(policy.language=multi "data.lemmas=$data/chinese/open_wordnet.tab" data.file_share=0.9
    "data.held_out=[$sets/unseen_other,$sets/held_out/usgs_thesaurus.en.json]")

prepare() {
    python scripts/prepare_training_data.py "$data/real/train" "$sets"
    # The policies of 0.1.0, which WordNet taught, are the starting point.
    git archive 4d4f525:raytaxo/policy/shipped --prefix=released/ en zh | tar -xC "$work"
}

warm() {
    train name=shipped-warm "start_from=$work/released/en" "${english[@]}" \
        "data.train=[$sets/train,$sets/knowledge]" "data.lexicon=[$sets/train,$sets/knowledge]" \
        "output=$work/warm"
}

# REINFORCE, on trees that the warm start never saw. The lexicon now takes every source.
reinforce() {
    train name=shipped-reinforce "start_from=$work/warm" "${english[@]}" "data.train=$sets/unseen" seed=1 \
        "data.lexicon=[$sets/train,$sets/knowledge,$sets/unseen,$sets/held_out]" \
        data.file_share=0.9 data.max_terms=50 data.hints.definitions=0.02 data.hints.corpus=0 \
        data.hints.starting_tree=0 data.hints.classes=0 warm_start.steps=0 objective.end_to_end=true \
        reinforce.steps=60 reinforce.trees=6 reinforce.evaluate_every=60 \
        reinforce.encoder_rate=4e-5 reinforce.head_rate=1e-4 "output=$work/reinforced"
}

# Short lists are cheap, and are where strays and synonyms show most.
untidy() {
    train name=shipped-untidy "start_from=$work/reinforced" "${english[@]}" "data.train=$sets/unseen" \
        seed=2 data.file_share=0.6 data.max_terms=60 data.hints.short=0.8 data.hints.forests=0.45 \
        data.hints.synonyms=0.45 data.hints.starting_tree=0.3 data.hints.lexicon=0.7 \
        data.hints.definitions=0.02 data.hints.corpus=0.02 data.hints.classes=0.02 \
        warm_start.steps=160 warm_start.trees=16 warm_start.encoder_rate=1.5e-4 \
        warm_start.head_rate=7e-4 "output=$work/untidy"
}

# That stage alone costs longer lists 4 points of edge F1.
en() {
    python scripts/blend_policies.py "$work/reinforced" "$work/untidy" "$sets/held_out" "$shipped/en"
}

multi() {
    train name=shipped-multi "start_from=$work/released/zh" "${multilingual[@]}" \
        "data.train=[$sets/train_other,$sets/knowledge_other,$sets/train]" \
        "data.lexicon=[$sets/train_other,$sets/knowledge_other,$sets/knowledge,$sets/unseen]" \
        data.hints.definitions=0.02 data.max_terms=90 warm_start.steps=900 \
        warm_start.evaluate_every=900 "output=$shipped/multi"
}

for stage in ${@:-prepare warm reinforce untidy en multi}; do "$stage"; done
