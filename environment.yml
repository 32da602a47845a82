# One file for every machine: the solver picks a CUDA build of PyTorch where it
# finds an NVIDIA driver and a CPU build elsewhere.
name: absa
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pip
  # Models and training
  - pytorch>=2.10
  - numpy
  - scipy>=1.15
  - scikit-learn
  - pandas
  - transformers>=5
  - safetensors
  - jaxtyping
  - filelock
  - joblib>=1.4
  - distributed
  - platformdirs
  - tqdm
  - typer>=0.15
  # Text
  - nltk
  - spacy>=3.8,<3.9
  - spacy-model-en_core_web_lg=3.8.0 # also the GloVe vectors: other versions ship other vectors
  - stanza
  - pooch
  - openpyxl
  # Notebooks and the book
  - jupyterlab
  - jupyter-book>=1.0.4,<2
  - papermill
  - seaborn
  - adjusttext
  - tabulate
  - mathjax=3.2
  # Checks
  - pytest
  - pytest-xdist
  - hatchling # the tests build a wheel
  - ruff
  - mypy
  - pip:
      - --editable .  # absa_lib itself, and SenticNet 6
      - playwright
