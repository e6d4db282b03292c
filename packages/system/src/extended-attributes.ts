import { attempt } from './errors.ts';
import { loadXattr } from './libraries.ts';

/**
 * Whether two files have the same extended attributes. On Linux, these include the ACL. The answer is false on a
 * platform for which the library has no build, because they cannot be compared there.
 */
export function haveSameAttributes(one: string, other: string): boolean {
  const xattr = attempt(loadXattr);
  // In a bundle, a module that failed to load is an empty object from then on.
  if (!xattr?.listAttributesSync) return false;
  // Listing fails on a file system that has no extended attributes.
  const attributesOf = (path: string): string =>
    JSON.stringify(
      (attempt(() => xattr.listAttributesSync(path)) ?? [])
        .sort()
        .map((name) => [name, attempt(() => xattr.getAttributeSync(path, name)?.toString('hex'))]),
    );
  return attributesOf(one) === attributesOf(other);
}
