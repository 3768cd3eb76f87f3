format_version: 1
rules:
  - {endings: [-itis, syndrome], gives: disease}
  - {endings: tablets, gives: drug, precision: 0.7}
  - {endings: clay tablet, gives: []}
kinds:
  - disease, illness
  - drug
