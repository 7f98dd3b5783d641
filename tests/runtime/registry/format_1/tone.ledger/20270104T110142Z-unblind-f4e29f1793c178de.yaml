format: 1
event: unblind
time: '2027-01-04T11:01:42Z'
after:
  20270104T110139Z-run-8f56276865f90b77.yaml: 8f56276865f90b772f93b1095b285ef5d0b53c4331f0208872168170d94a3186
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
  split: null
  estimates: [regression]
seed: 3
exploratory: []
difference: []
results_sha256: d6f16c016c7d5d7b1fe3f4f67cb7f59bf5a29f1012b6067eead7aad9223787c0
results:
  notes:
    step: 3526eec0399f8e54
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
    step: 2cc78aca4bc9c568
    metrics: [rows]
    rows:
    - [primary, '', '', rows, 40, null, null, null]
    - [stem=porter, '', '', rows, 40, null, null, null]
    sums: []
  matrix:
    step: deb55650e8f2391b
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
    step: f4e4ed1ec39458a5
    metrics: [estimate, p, r2, se]
    rows:
    - [primary, '', '', r2, 0.9372172797543361, null, null, 40]
    - [primary, '', term=good, estimate, 7.971512974051897, 7.2841963001786025, 8.658829647925192, 40]
    - [primary, '', term=good, p, 7.754390954941265e-24, null, null, 40]
    - [primary, '', term=good, se, 0.33921588714517875, null, null, 40]
    - [control=year, '', '', r2, 0.9377175469730611, null, null, 40]
    - [control=year, '', term=good, estimate, 8.004291106245438, 7.298709689819941, 8.709872522670935, 40]
    - [control=year, '', term=good, p, 4.039022412274067e-23, null, null, 40]
    - [control=year, '', term=good, se, 0.34790370470224474, null, null, 40]
    - [control=year, '', term=year, estimate, -0.022808116984673096, -0.10882983137268828, 0.06321359740334209, 40]
    - [control=year, '', term=year, p, 0.5940679717202425, null, null, 40]
    - [control=year, '', term=year, se, 0.04241505292478028, null, null, 40]
    - [stem=porter, '', '', r2, 0.9372172797543361, null, null, 40]
    - [stem=porter, '', term=good, estimate, 7.971512974051897, 7.2841963001786025, 8.658829647925192, 40]
    - [stem=porter, '', term=good, p, 7.754390954941265e-24, null, null, 40]
    - [stem=porter, '', term=good, se, 0.33921588714517875, null, null, 40]
    sums: []
  helps:
    step: 34ec2d26bf0e8bca
    metrics: [joint_p, p, share_supported, supported]
    rows:
    - [primary, '', '', joint_p, 0.000999000999000999, null, null, null]
    - [primary, '', '', p, 3.8771954774706326e-24, null, null, 40]
    - [primary, '', '', share_supported, 1, null, null, 3]
    - [primary, '', '', supported, 1, null, null, 40]
    - [control=year, '', '', p, 2.0195112061370334e-23, null, null, 40]
    - [control=year, '', '', supported, 1, null, null, 40]
    - [stem=porter, '', '', p, 3.8771954774706326e-24, null, null, 40]
    - [stem=porter, '', '', supported, 1, null, null, 40]
    sums: []
