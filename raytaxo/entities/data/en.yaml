# A term with one of the `endings` is a member of each concept in `gives` that you have listed.
# An ending is whole words, or with a hyphen in front, the end of a word.
# Only a term's longest ending counts, so `gives: []` makes an exception.
# A rule with a precision under 0.9 (the default is 0.95) yields if the classifier rejects the pair.
# These precisions are judgements, not measurements.
format_version: 1

rules:
  - endings: [-itis, -pathy, -emia, -iasis, -carcinoma, -sarcoma, cancer, syndrome, infection]
    gives: disease, illness, disorder, medical condition
  - endings: [-osis, -oma, fever, deficiency]
    gives: disease, illness, disorder, medical condition
    precision: 0.7
  - endings: [-algia, -ache, pain]
    gives: symptom
    precision: 0.8
  - endings: [-virus, -phage]
    gives: virus, microorganism, microbe
  - endings: [-coccus, -bacillus, -bacter, -bacterium, -monas]
    gives: bacterium, microorganism, microbe, organism
  - endings: [-cillin, -mycin, -micin, -cycline, -floxacin]
    gives: antibiotic, drug, medication, medicine
  - endings: [-mab, -statin, -olol, -sartan, -prazole, -conazole, -tinib, -ovir, -avir, -ivir, -azepam]
    gives: drug, medication, medicine
  - endings: [-ectomy, -otomy, -ostomy, -plasty]
    gives: surgery, operation, procedure, medical procedure
    precision: 0.85
  - endings: [-ase]
    gives: enzyme, protein
    precision: 0.6
  - endings: [-ology]
    gives: science, discipline, field of study
    precision: 0.7
  - endings: [inc, ltd, llc, gmbh, plc, corporation]
    gives: company, business, organization, organisation
  - endings: [university, college]
    gives: university, school, institution, organization, organisation
    precision: 0.85
  - endings: [empathy, sympathy, apathy, antipathy, telepathy, homeopathy, osteopathy, naturopathy,
              academia, bohemia, macrophage, computer virus]
    gives: []

kinds:
  - disease, illness, disorder
  - symptom
  - bacterium
  - virus
  - drug, medication, antibiotic
  - surgery, procedure
  - company, university, school
  - person
  - animal
