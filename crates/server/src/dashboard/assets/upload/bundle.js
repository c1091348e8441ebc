// Several documents go as one zip, so that they are one upload to follow and to undo.

const DOCUMENT = /\.(?:docx|odt|pdf|rtf|txt|html?|md)$/i;
const [LOCAL_HEADER, DIRECTORY_ENTRY, DIRECTORY_END] = [0x04034b50, 0x02014b50, 0x06054b50];
const [VERSION, NAMES_IN_UTF_8, FIRST_DAY] = [20, 0x800, 0x21];
const CRC_TABLE = Array.from({ length: 256 }, (_, byte) =>
  Array.from({ length: 8 }).reduce((/** @type {number} */ crc) => (crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1), byte));

/** @param {Uint8Array} bytes */
const crc32 = (bytes) => ~bytes.reduce((crc, byte) => CRC_TABLE[(crc ^ byte) & 0xff] ^ (crc >>> 8), -1) >>> 0;

/** Little-endian. @param {...number} values */
const short = (...values) => values.flatMap((value) => [value & 0xff, (value >>> 8) & 0xff]);
/** @param {...number} values */
const long = (...values) => values.flatMap((value) => short(value, value >>> 16));

/** Without compression. @param {File[]} files */
async function zipped(files) {
  const [contents, directory] = /** @type {BlobPart[][]} */ ([[], []]);
  let offset = 0;
  for (const file of files) {
    const name = new TextEncoder().encode(file.name);
    const crc = crc32(new Uint8Array(await file.arrayBuffer()));
    const common = [...short(VERSION, NAMES_IN_UTF_8, 0, 0, FIRST_DAY), ...long(crc, file.size, file.size), ...short(name.length, 0)];
    const header = new Uint8Array([...long(LOCAL_HEADER), ...common, ...name]);
    contents.push(header, file);
    directory.push(new Uint8Array([...long(DIRECTORY_ENTRY), ...short(VERSION), ...common, ...short(0, 0, 0), ...long(0, offset), ...name]));
    offset += header.length + file.size;
  }
  const end = [...long(DIRECTORY_END), ...short(0, 0, files.length, files.length), ...long(new Blob(directory).size, offset), ...short(0)];
  return new File([...contents, ...directory, new Uint8Array(end)], `${files.length} documents`);
}

/** @param {File[]} files */
export async function bundled(files) {
  const documents = files.filter(({ name }) => DOCUMENT.test(name));
  return documents.length > 1 ? [await zipped(documents), ...files.filter((file) => !documents.includes(file))] : files;
}
