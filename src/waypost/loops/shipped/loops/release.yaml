name: release
description: Keep what was learned, and get ready for a pull request.
skills: [update-memory, commit]
validators: [pr-ready]
afterwards: create-pr
