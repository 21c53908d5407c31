from padseatd.cli.main import main

main()
