"""Why a build failed: tables of what tools print, and the choice of the line that matters."""
