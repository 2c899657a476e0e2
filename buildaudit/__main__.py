from buildaudit.cli.main import main

raise SystemExit(main())
