from padseatd.main import main

main()
