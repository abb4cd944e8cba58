ruleDirs: [ast-grep]
# One set of rules then serves both languages.
languageGlobs:
  typescript: ["*.js"]
