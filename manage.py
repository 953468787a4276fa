#!/usr/bin/env python
from cdp.cli import main

if __name__ == "__main__":
    main()
