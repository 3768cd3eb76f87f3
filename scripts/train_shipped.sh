#!/usr/bin/env bash
# Trains the shipped policies, in under two hours on two cores with bfloat16.
# Usage, from the top of the checkout: scripts/train_shipped.sh DATA WORK
# raytaxo/policy/shipped/README.md says what DATA must hold.
set -euf
data=$(realpath "$1") work=$(realpath "$2") shipped=$PWD/raytaxo/policy/shipped
train() { python -m raytaxo.train registered=false "$@"; }

bansal=$data/bansal/train.ptb common=$PWD/data/common_knowledge.txt
physics=$data/taxonomies/physh_skos_compat.ttl topics=$data/taxonomies/iab_content_3.1.tsv
clean=("data.dev=$data/bansal/dev.ptb" "data.leave_out=$data/bansal/test.ptb")

train shipped "${clean[@]}" "data.train=[$bansal,$physics,$topics]" data.hints.lexicon=0 \
    "output=$work/warm"

# The lexicon, and everyday arrangements. The blend is better than either of its parts.
train "start_from=$work/warm" "${clean[@]}" "data.train=[$common,$physics,$topics]" seed=1 \
    data.file_share=0.17 data.max_terms=80 data.hints.lexicon=0.17 data.hints.corpus=0.12 \
    objective.root_weight=0.4 warm_start.steps=800 warm_start.trees=16 \
    warm_start.encoder_rate=6e-4 warm_start.head_rate=8e-4 reinforce.steps=0 "output=$work/everyday"
python scripts/blend_policies.py "$work/warm" "$work/everyday" 0.75 "$work/blend"

train "start_from=$work/blend" "${clean[@]}" "data.train=$common" seed=3 data.file_share=0.15 \
    data.max_terms=40 data.hints.definitions=0.1 data.hints.corpus=0.05 warm_start.steps=0 \
    objective.end_to_end=true reinforce.encoder_rate=5e-5 reinforce.head_rate=1e-4 \
    "output=$shipped/en"

lemmas=$data/chinese/open_wordnet.tab
python scripts/split_chinese_wordnet.py "$lemmas" "$work/chinese"
chinese=("data.lemmas=$lemmas" "data.dev=$work/chinese/dev.ptb" "data.leave_out=$work/chinese/test.ptb"
    data.hints.lexicon=0)
train shipped-zh "${chinese[@]}" "output=$work/zh"
train "start_from=$work/zh" "${chinese[@]}" seed=1 data.max_terms=40 warm_start.steps=100 \
    warm_start.encoder_rate=3e-4 warm_start.head_rate=4e-4 reinforce.steps=20 \
    reinforce.head_rate=2e-3 "output=$shipped/zh"
