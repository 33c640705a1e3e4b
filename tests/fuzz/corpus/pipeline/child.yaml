inputs: [{name: a, type: int}]
nodes:
  v: {uses: core/value, with: {value: "${inputs.a}"}}
outputs: {b: "${v.value}"}
