format: 1
event: unblind
time: '2027-01-04T10:56:22Z'
after:
  20270104T105616Z-run-2be99424b94f8429.yaml: 2be99424b94f842914c8bffd3318487f6f340c5b8706135ed9049586101c82d2
commit: null
versions:
  textspec: 0.1.0
  python: 3.11.7
  fastexcel: 0.22.0
  nltk: 3.10.4
  numba: 0.68.1
  numpy: 2.4.6
  pandas: 3.1.2
  polars: 2.2.0
  pyarrow: 27.0.0
  pystemmer: 3.1.0
  regex: 2027.1.3
  resiliparse: 2.1.0
  scikit-learn: 1.9.1
  scipy: 1.17.1
  sentencex: 1.0.32
  simplemma: 2.0.0
plan_sha256: 6bc40a4d0e674f150b987258da637c8a6a55fc92245c7cc171fbcc215a2825b2
state: draft
lock_sha256: ''
data:
  notes.csv: 46c95d3aa68357bfe094b53a9a1eb83688a2b68765bb213bde1137b6f9b2163e
  wave/*.txt: pending
failed: ''
showed:
- data: notes.csv
  part: null
  files: [46c95d3aa68357bf]
  split: null
  estimates: [regression]
seed: 3
exploratory: []
difference: []
results_sha256: cdd040461ebd644a04b832e1855c68508c27025ca9ac20ad3d5144da20efed69
results:
  notes:
    step: 02c43cb977b227df
    metrics: [rows]
    rows:
    - [primary, '', '', rows, 40, null, null, null]
    sums: []
  mood:
    step: d64e497a7ab03cf9
    metrics: [entries, keys]
    rows:
    - [primary, '', '', entries, 4, null, null, null]
    - [primary, '', '', keys, 2, null, null, null]
    sums: []
  scored:
    step: 47442838192c797b
    metrics: [rows]
    rows:
    - [primary, '', '', rows, 40, null, null, null]
    - [stem=porter, '', '', rows, 40, null, null, null]
    sums: []
  matrix:
    step: a7892041c4036ea0
    metrics: [documents, features, sparsity, tokens]
    rows:
    - [primary, '', '', documents, 40, null, null, null]
    - [primary, '', '', features, 8, null, null, null]
    - [primary, '', '', sparsity, 0.36250000000000004, null, null, null]
    - [primary, '', '', tokens, 320, null, null, null]
    - [stem=porter, '', '', documents, 40, null, null, null]
    - [stem=porter, '', '', features, 8, null, null, null]
    - [stem=porter, '', '', sparsity, 0.36250000000000004, null, null, null]
    - [stem=porter, '', '', tokens, 320, null, null, null]
    sums: []
  fit:
    step: 4787a1114514a9b4
    metrics: [estimate, p, r2, se]
    rows:
    - [primary, '', '', r2, 0.43135196856279623, null, null, 40]
    - [primary, '', term=good, estimate, 3.5004550898203597, 2.1567991387513903, 4.844111040889329, 40]
    - [primary, '', term=good, p, 5.9480292611567695e-06, null, null, 40]
    - [primary, '', term=good, se, 0.6631432973846105, null, null, 40]
    - [control=year, '', '', r2, 0.43160173079195707, null, null, 40]
    - [control=year, '', term=good, estimate, 3.5154995308101356, 2.1309128571481137, 4.900086204472157, 40]
    - [control=year, '', term=good, p, 9.510856107080034e-06, null, null, 40]
    - [control=year, '', term=good, se, 0.6827034018110921, null, null, 40]
    - [control=year, '', term=year, estimate, -0.010468423522051856, -0.179271791375183, 0.1583349443310793, 40]
    - [control=year, '', term=year, p, 0.9006112140062293, null, null, 40]
    - [control=year, '', term=year, se, 0.08323251672335001, null, null, 40]
    - [stem=porter, '', '', r2, 0.43135196856279623, null, null, 40]
    - [stem=porter, '', term=good, estimate, 3.5004550898203597, 2.1567991387513903, 4.844111040889329, 40]
    - [stem=porter, '', term=good, p, 5.9480292611567695e-06, null, null, 40]
    - [stem=porter, '', term=good, se, 0.6631432973846105, null, null, 40]
    sums: []
  helps:
    step: 03596abd59f70f59
    metrics: [joint_p, p, share_supported, supported]
    rows:
    - [primary, '', '', joint_p, 0.000999000999000999, null, null, null]
    - [primary, '', '', p, 2.9740146305783847e-06, null, null, 40]
    - [primary, '', '', share_supported, 1, null, null, 3]
    - [primary, '', '', supported, 1, null, null, 40]
    - [control=year, '', '', p, 4.755428053540017e-06, null, null, 40]
    - [control=year, '', '', supported, 1, null, null, 40]
    - [stem=porter, '', '', p, 2.9740146305783847e-06, null, null, 40]
    - [stem=porter, '', '', supported, 1, null, null, 40]
    sums: []
