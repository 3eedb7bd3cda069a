package oracle;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** The local file system, without two steps that take most of a small job's time. */
public final class LocalFiles extends LocalFileSystem {
  public LocalFiles() {
    super(
        new RawLocalFileSystem() {
          /** Without its native library, Hadoop would start a chmod process for each file. */
          @Override
          public void setPermission(Path path, FsPermission permission) throws IOException {
            String mode = new FsPermission((short) (permission.toShort() & 0777)).toString();
            Files.setPosixFilePermissions(
                pathToFile(path).toPath(), PosixFilePermissions.fromString(mode));
          }
        });
  }

  /** A job in this process has Hive's classes already, and needs no copy of their jar. */
  @Override
  public void copyFromLocalFile(boolean moves, Path source, Path target) throws IOException {
    if (target.getName().equals("job.jar")) {
      create(target).close();
    } else {
      super.copyFromLocalFile(moves, source, target);
    }
  }
}
