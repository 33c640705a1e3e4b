# Takes the line items from every invoice in a folder, side by side.
#
#   export TENON_PROVIDER=anthropic TENON_MODEL=claude-haiku-4-5
#   tenon run examples/invoices/pipeline.yaml
name: invoices

inputs:
  - {name: folder, type: string, default: inbox, description: Absolute or from this file's folder}

nodes:
  files:
    uses: file/list
    with: {folder: "${inputs.folder}", pattern: "*.txt"}

  # Each output becomes a list, in the order of the files. A file that fails gives null there and
  # its error in `read.error`, and the others go on.
  read:
    uses: ./invoice.yaml
    forEach: ${files.paths}
    concurrency: 4
    onError: continue
    with:
      path: ${item}

outputs:
  files: ${files.paths}
  invoices: ${read.invoice}
  errors: ${read.error}
