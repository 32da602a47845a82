from absa_lib.cli import main

main()
