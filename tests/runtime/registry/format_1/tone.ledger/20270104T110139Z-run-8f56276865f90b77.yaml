format: 1
event: run
time: '2027-01-04T11:01:39Z'
after: {}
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
  notes.csv: 67191310d993c791539b4ee913cae14dafdb417aa5fa80cee2130751751b3f20
  wave/*.txt: pending
failed: ''
showed:
- data: notes.csv
  part: null
  files: [67191310d993c791]
  split: f1ccdee06ddcad15
  estimates: []
seed: 3
exploratory: []
difference: []
results_sha256: 19bb2f780cd5a2d9fde0df4c3d247bf3f3aae2e5f9e6296b181ebbde6ed8a3b6
results:
  notes:
    step: 3526eec0399f8e54
    metrics: [rows]
    rows:
    - [primary, '', '', rows, 28, null, null, null]
    sums: []
  mood:
    step: d64e497a7ab03cf9
    metrics: [entries, keys]
    rows:
    - [primary, '', '', entries, 4, null, null, null]
    - [primary, '', '', keys, 2, null, null, null]
    sums: []
  scored:
    step: 2cc78aca4bc9c568
    metrics: [rows]
    rows:
    - [primary, '', '', rows, 28, null, null, null]
    - [stem=porter, '', '', rows, 28, null, null, null]
    sums: []
  matrix:
    step: deb55650e8f2391b
    metrics: [documents, features, sparsity, tokens]
    rows:
    - [primary, '', '', documents, 28, null, null, null]
    - [primary, '', '', features, 8, null, null, null]
    - [primary, '', '', sparsity, 0.3660714285714286, null, null, null]
    - [primary, '', '', tokens, 224, null, null, null]
    - [stem=porter, '', '', documents, 28, null, null, null]
    - [stem=porter, '', '', features, 8, null, null, null]
    - [stem=porter, '', '', sparsity, 0.3660714285714286, null, null, null]
    - [stem=porter, '', '', tokens, 224, null, null, null]
    sums: []
