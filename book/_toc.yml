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
  - caption: Appendix
    chapters:
      - file: sources
