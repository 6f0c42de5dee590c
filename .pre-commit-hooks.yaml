- id: slanglens-check
  name: slanglens check
  entry: slanglens check
  language: system
  files: \.slang$
  require_serial: true
- id: slanglens-fmt
  name: slanglens fmt
  entry: slanglens fmt
  language: system
  files: \.slang$
  require_serial: true
