packages:
  - packages/*
  - bench
verifyDepsBeforeRun: install
onlyBuiltDependencies:
  - better-sqlite3
  - esbuild
