// These libraries take milliseconds to load and most runs never need them, so they are loaded on first use.
// A bundler follows only a literal `require` call. Bun has `require` in an ES module, and Node has to create one.

const nodeRequire = (name: string) => process.getBuiltinModule('node:module').createRequire(import.meta.url)(name);

export const loadChardet = (): typeof import('chardet') =>
  typeof require === 'function' ? require('chardet') : nodeRequire('chardet');

export const loadIconv = (): typeof import('iconv-lite') =>
  typeof require === 'function' ? require('iconv-lite') : nodeRequire('iconv-lite');

export const loadXattr = (): typeof import('@napi-rs/xattr') =>
  typeof require === 'function' ? require('@napi-rs/xattr') : nodeRequire('@napi-rs/xattr');
