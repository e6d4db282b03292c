const TOKEN = /\\.|"|-?\d[\d.eE+-]*/g;

/** Whether the text is an integer of up to 20 digits, the size of a 64-bit id, that a JavaScript number could round. */
export const isLargeInteger = (text: string): boolean =>
  /^-?[1-9]\d{15,19}$/.test(text) && !Number.isSafeInteger(Number(text));

/** Turns the large integers in JSON text into strings that start with `prefix`, so that parsing does not round them. */
export function quoteLargeIntegers(json: string, prefix = ''): string {
  if (!/\d{16}/.test(json)) return json;
  let isInString = false;
  return json.replace(TOKEN, (token) => {
    if (token === '"') isInString = !isInString;
    return !isInString && isLargeInteger(token) ? `"${prefix}${token}"` : token;
  });
}
