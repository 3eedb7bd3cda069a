package serdeplayground;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.serde2.AbstractEncodingAwareSerDe;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.SerDeStats;
import org.apache.hadoop.hive.serde2.SerDeUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;

/** Reads records made of entries, each a name, a separator and a value, into STRING columns. */
abstract class NamedValuesSerDe extends AbstractEncodingAwareSerDe {
  private final SerDeStats stats = new SerDeStats();
  private ObjectInspector inspector;

  abstract String[] entries(String record);

  abstract char separator();

  @Override
  public void initialize(Configuration conf, Properties table, Properties partition)
      throws SerDeException {
    super.initialize(conf, table, partition);
    if (!getColumnTypes().stream().allMatch(TypeInfoFactory.stringTypeInfo::equals)) {
      throw new SerDeException(getClass().getSimpleName() + " takes only STRING columns");
    }
    inspector = ObjectInspectorFactory.getStandardStructObjectInspector(
        getColumnNames(),
        Collections.nCopies(
            getColumnNames().size(), PrimitiveObjectInspectorFactory.javaStringObjectInspector));
  }

  @Override
  public ObjectInspector getObjectInspector() {
    return inspector;
  }

  @Override
  protected Object doDeserialize(Writable record) {
    Map<String, String> values = new HashMap<>();
    for (String entry : entries(counted((Text) record).toString())) {
      int at = entry.indexOf(separator());
      if (at >= 0) {
        values.put(entry.substring(0, at).toLowerCase(Locale.ROOT), entry.substring(at + 1));
      }
    }
    List<String> row = new ArrayList<>();
    getColumnNames().forEach(name -> row.add(values.get(name)));
    return row;
  }

  /** Hive asks for the statistics after each row, and adds them up. */
  Text counted(Text record) {
    stats.setRowCount(1);
    stats.setRawDataSize(record.getLength());
    return record;
  }

  @Override
  public SerDeStats getSerDeStats() {
    return stats;
  }

  @Override
  public Class<? extends Writable> getSerializedClass() {
    return Text.class;
  }

  @Override
  protected Writable transformFromUTF8(Writable record) {
    return new Text(record.toString().getBytes(charset));
  }

  @Override
  protected Writable transformToUTF8(Writable record) {
    return SerDeUtils.transformTextToUTF8((Text) record, charset);
  }
}
