from kc_cli.main import main

main()
