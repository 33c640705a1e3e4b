// Ajv, from text to verdict: node ajv.mjs SCHEMA DOCUMENTS PASSES. Prints a 1 or a 0 for each line.
import { readFileSync } from 'node:fs';
import Ajv from 'ajv/dist/2020.js';

const [schemaPath, documentsPath, passes] = process.argv.slice(2);
const validate = new Ajv({ strict: false }).compile(JSON.parse(readFileSync(schemaPath, 'utf8')));
const documents = readFileSync(documentsPath, 'utf8').trimEnd().split('\n');

let verdicts;
for (let pass = Number(passes); pass > 0; pass--) {
  verdicts = documents.map((text) => Number(validate(JSON.parse(text))));
}
console.log(verdicts.join(''));
