"""BuildRequires against what a build shows: verdicts, costs and findings."""
