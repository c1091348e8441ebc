// Posts an essay through the types that openapi-typescript has generated beside this file.
import createClient from 'openapi-fetch';
import type { paths } from './schema.js';

declare const process: { argv: string[] };

const client = createClient<paths>({ baseUrl: process.argv[2] });
const { data, error } = await client.POST('/v1/essays', {
  body: { id: 'from-typescript', prompt: 'teams', text: 'The risk is shared by teams.' },
});
if (!data) throw new Error(error.detail);
const words: number = data.words;
console.log(words);
