import { isToolError, messageOf, ToolError } from '@helve/core';
import { codeOf } from '@helve/system';

const CAUSES: Record<string, string> = {
  EACCES: 'permission is denied. Check the mode and owner of the file and its folders',
  EPERM: 'the system does not permit it. Check its owner and attributes',
  ENOENT: 'it does not exist',
  ENOTDIR: 'a part of the path is a file, not a folder',
  EEXIST: 'a part of the path is a file, not a folder',
  ELOOP: 'its symbolic links form a loop',
  ENAMETOOLONG: 'the name is too long',
  ENOSPC: 'the disk is full. Free some space and try again',
  EDQUOT: 'the disk quota is exceeded. Free some space and try again',
  EFBIG: 'the file would be larger than the system allows',
  EROFS: 'the file system is read-only',
  ETXTBSY: 'it is a program that is running. Stop it first',
  ERR_INVALID_ARG_VALUE: 'a path cannot contain a NUL character',
};

/** Turns a file system error into a message that names the cause. */
export function fileError(verb: 'read' | 'write', path: string, error: unknown): ToolError {
  if (isToolError(error)) return error;
  return new ToolError(`Cannot ${verb} ${path}: ${CAUSES[codeOf(error) ?? ''] ?? messageOf(error)}.`, { cause: error });
}

export const formatMegabytes = (size: number): string => `${Number((size / 2 ** 20).toFixed(1))} MB`;
