format: jb-book
root: executed/overview
parts:
  - caption: Setting out
    chapters:
      - file: executed/quickstart
      - file: methods
      - file: executed/data_statistics
      - file: executed/graph_construction
  - caption: The two papers
    chapters:
      - file: executed/sdtgcn
      - file: executed/rag_tcgcn
      - file: executed/main_results
      - file: executed/ablations
      - file: executed/depth
      - file: executed/case_studies
  - caption: The baselines
    chapters:
      - file: executed/comparison
        sections:
          - glob: executed/models/*
  - caption: Beyond the papers
    chapters:
      - file: executed/published_points
      - file: executed/structure
      - file: executed/parsers
      - file: executed/robustness
      - file: executed/detectable
      - file: executed/doing_better
  - caption: Conclusions
    chapters:
      - file: executed/verdicts
      - file: limits
      - file: executed/what_to_use
  - caption: Your own work
    chapters:
      - file: executed/compare_on_my_data
      - file: executed/summarise_my_reviews
      - file: executed/add_a_model
  - caption: Appendix
    chapters:
      - file: errata
      - file: executed/speed
      - file: sources
