#!/usr/bin/env bash
# Trains the shipped policies, in about an hour and a quarter on two cores with bfloat16.
# Usage, from the top of the checkout: scripts/train_shipped.sh DATA WORK
# raytaxo/policy/shipped/README.md says what DATA must hold.
set -euf
data=$(realpath "$1") work=$(realpath "$2") shipped=$PWD/raytaxo/policy/shipped
train() { python -m raytaxo.train registered=false "$@"; }

bansal=$data/bansal/train.ptb common=$PWD/data/common_knowledge.txt
physics=$data/taxonomies/physh_skos_compat.ttl topics=$data/taxonomies/iab_content_3.1.tsv
clean=("data.dev=$data/bansal/dev.ptb" "data.leave_out=$data/bansal/test.ptb")

train shipped "${clean[@]}" "data.train=[$bansal,$physics,$topics]" "output=$work/warm"

# Everyday arrangements. They cost accuracy on WordNet, which the blend wins back.
train "start_from=$work/warm" "${clean[@]}" "data.train=[$common,$physics]" seed=2 \
    data.file_share=0.45 data.max_terms=70 warm_start.steps=120 warm_start.trees=16 \
    warm_start.encoder_rate=4e-4 warm_start.head_rate=4e-4 reinforce.steps=0 "output=$work/everyday"
python scripts/blend_policies.py "$work/warm" "$work/everyday" 0.7 "$work/blend"

# REINFORCE, for each size of the tree state.
python -m raytaxo.tune tune_configs/state_dim.yaml "start_from=$work/blend" "${clean[@]}" \
    "data.train=[$bansal,$common]" data.file_share=0.3 seed=3 warm_start.steps=0 \
    reinforce.steps=40 reinforce.evaluate_every=20 reinforce.head_rate=2e-3 registered=false \
    sweep.share_warm_start=false sweep.grace=20 "output=$work/best"

# Short lists.
train "start_from=$work/best" "${clean[@]}" "data.train=$common" seed=4 data.file_share=0.15 \
    data.max_terms=40 warm_start.steps=70 warm_start.trees=16 warm_start.encoder_rate=1.5e-4 \
    warm_start.head_rate=4e-4 reinforce.steps=15 reinforce.head_rate=1e-3 "output=$shipped/en"

lemmas=$data/chinese/open_wordnet.tab
python scripts/split_chinese_wordnet.py "$lemmas" "$work/chinese"
chinese=("data.lemmas=$lemmas" "data.dev=$work/chinese/dev.ptb" "data.leave_out=$work/chinese/test.ptb")
train shipped-zh "${chinese[@]}" "output=$work/zh"
train "start_from=$work/zh" "${chinese[@]}" seed=1 data.max_terms=40 warm_start.steps=100 \
    warm_start.encoder_rate=3e-4 warm_start.head_rate=4e-4 reinforce.steps=20 \
    reinforce.head_rate=2e-3 "output=$shipped/zh"
