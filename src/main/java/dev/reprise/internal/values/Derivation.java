package dev.reprise.internal.values;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Primitives;
import com.google.common.reflect.TypeToken;
import dev.reprise.api.Codec;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One walk over a type, which derives its codec and describes it. The description has all that decides what the bytes
 * mean, as in {@code Atom(Kind{H, O} kind, double[] position, List<Atom> bonds)}.
 */
final class Derivation {
    /** Ends the walk over a type without end, such as {@code record Nest<T>(Nest<List<T>> inner)}. */
    private static final int MOST_DEPTH = 64;

    private final StringBuilder description = new StringBuilder();

    /** A record is derived and spelled out only where it first appears, which lets it contain itself. */
    private final Map<Type, RecordCodec> records = new HashMap<>();

    private int depth;

    String description() {
        return description.toString();
    }

    /** The codec takes no null. {@code place} names the component, for a refusal. */
    Codec<Object> codecOf(Type type, String place) {
        return switch (type) {
            case Class<?> plain when plain == String.class -> named(plain, new PartCodecs.OfString());
            case Class<?> plain
            when Primitives.isWrapperType(plain) && plain != Void.class ->
                named(plain, HandleCodec.ofPrimitive(Primitives.unwrap(plain)));
            case Class<?> plain when plain.isEnum() -> ofEnum(plain);
            case Class<?> plain when plain.isRecord() -> ofRecord(plain, plain);
            case Class<?> plain when plain.isArray() -> ofArray(plain.componentType(), place);
            case GenericArrayType array -> ofArray(array.getGenericComponentType(), place);
            case ParameterizedType generic
            when generic.getRawType() == List.class -> ofList(generic.getActualTypeArguments()[0], place);
            case ParameterizedType generic
            when generic.getRawType() instanceof Class<?> raw && raw.isRecord() -> ofRecord(generic, raw);
            case WildcardType wildcard -> codecOf(wildcard.getUpperBounds()[0], place);
            default ->
                throw new IllegalArgumentException(place + " holds a " + type.getTypeName()
                        + ", but a record's codec covers only primitives, strings, enums, arrays, lists and records;"
                        + " implement Codec for any other type");
        };
    }

    private Codec<Object> named(Class<?> type, Codec<Object> codec) {
        description.append(type.getSimpleName());
        return codec;
    }

    private Codec<Object> ofPart(Type type, String place) {
        return type instanceof Class<?> plain && plain.isPrimitive()
                ? named(plain, HandleCodec.ofPrimitive(plain))
                : new PartCodecs.OrNull(codecOf(type, place));
    }

    private Codec<Object> ofEnum(Class<?> type) {
        List<Object> constants = List.of((Object[]) type.getEnumConstants());
        List<String> names =
                constants.stream().map(constant -> ((Enum<?>) constant).name()).toList();
        description
                .append(type.getSimpleName())
                .append('{')
                .append(String.join(", ", names))
                .append('}');
        return new PartCodecs.OfEnum(type.getSimpleName(), constants);
    }

    private Codec<Object> ofArray(Type element, String place) {
        Codec<Object> elements = ofPart(element, place);
        description.append("[]");
        return ArrayCodec.of(erasureOf(element), elements);
    }

    private Codec<Object> ofList(Type element, String place) {
        description.append("List<");
        Codec<Object> elements = ofPart(element, place);
        description.append('>');
        return new PartCodecs.OfList(ArrayCodec.of(Object.class, elements));
    }

    private Codec<Object> ofRecord(Type type, Class<?> raw) {
        description.append(raw.getSimpleName());
        RecordCodec codec = new RecordCodec(raw);
        RecordCodec known = records.putIfAbsent(type, codec);
        if (known != null) {
            return known;
        }
        depth++;
        checkArgument(depth <= MOST_DEPTH, "the record types in %s nest more than %s deep", raw.getName(), MOST_DEPTH);
        description.append('(');
        List<Codec<Object>> parts = new ArrayList<>();
        for (RecordComponent component : raw.getRecordComponents()) {
            description.append(parts.isEmpty() ? "" : ", ");
            parts.add(ofPart(typeOf(component, type), raw.getSimpleName() + "." + component.getName()));
            description.append(' ').append(component.getName());
        }
        description.append(')');
        depth--;
        codec.define(parts);
        return codec;
    }

    /** In a generic record, the type's arguments take the place of its variables. */
    private static Type typeOf(RecordComponent component, Type owner) {
        Type declared = component.getGenericType();
        return owner instanceof Class<?>
                ? declared
                : TypeToken.of(owner).resolveType(declared).getType();
    }

    private static Class<?> erasureOf(Type type) {
        return type instanceof Class<?> plain ? plain : TypeToken.of(type).getRawType();
    }
}
