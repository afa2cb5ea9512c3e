/* SPDX-License-Identifier: MIT */
/* Reads an image by its sections or, where they have been stripped, by its segments. */
#include <gelf.h>
#include <json.h>
#include <stdlib.h>
#include <string.h>

#include "libpto/error.h"
#include "libpto/program/image.h"
#include "libpto/program/program.h"

#define IDENTITY_MAX 1024
#define NOTES_MAX    16 /* sections or segments, each of which may be as long as the file */

struct reader {
    const char *name;
    const uint8_t *bytes;
    size_t size;
    Elf *elf;
    unsigned notes;
    bool has_identity, has_code;
    uint64_t code_address, code_offset, code_size;
    const uint8_t *origins;
    size_t origins_size;
};

static int refuse(const struct reader *reader, const char *cause)
{
    return pto_fail(-ENOEXEC, "%s: %s", reader->name, cause);
}

static int damaged(const struct reader *reader)
{
    return refuse(reader, "the ELF file is truncated or damaged");
}

static int compare_field(const struct reader *reader, json_object *identity, const char *key,
                         const char *what, const char *ours)
{
    json_object *theirs = json_object_object_get(identity, key);

    if (!json_object_is_type(theirs, json_type_string))
        return refuse(reader, "the image's ISA identity note is malformed");
    if (!strcmp(json_object_get_string(theirs), ours))
        return 0;
    /* As JSON, the image's text has its control characters escaped. */
    return pto_fail(-ENOEXEC, "%s: the image is for %s %.80s, and this library is for \"%s\"",
                    reader->name, what, json_object_to_json_string(theirs), ours);
}

static int check_identity(struct reader *reader, const char *descriptor, size_t size)
{
    char text[IDENTITY_MAX + 1] = "";

    if (size <= IDENTITY_MAX)
        memcpy(text, descriptor, size);

    json_object *identity = json_tokener_parse(text);
    int error = compare_field(reader, identity, "release", "ISA release", ISA_RELEASE_NAME)
                    ?: compare_field(reader, identity, "encoding_abi", "encoding ABI", ISA_ENCODING_ABI)
                    ?: compare_field(reader, identity, "encoding_projection_sha256", "encoding digest", ISA_ENCODING_DIGEST);

    json_object_put(identity);
    reader->has_identity = true;
    return error;
}

static bool in_file(const struct reader *reader, uint64_t offset, uint64_t size)
{
    return offset <= reader->size && size <= reader->size - offset;
}

static int take_notes(struct reader *reader, uint64_t offset, uint64_t size)
{
    if (!size)
        return 0;
    if (++reader->notes > NOTES_MAX || !in_file(reader, offset, size))
        return damaged(reader);

    Elf_Data *data = elf_getdata_rawchunk(reader->elf, (int64_t)offset, size, ELF_T_NHDR);
    size_t at = 0, name, descriptor;
    int error = data ? 0 : damaged(reader);
    GElf_Nhdr note;

    while (!error && (at = gelf_getnote(data, at, &note, &name, &descriptor)))
        if (note.n_type == IMAGE_NOTE_TYPE && note.n_namesz == sizeof(IMAGE_NOTE_NAME) &&
            !memcmp((char *)data->d_buf + name, IMAGE_NOTE_NAME, sizeof(IMAGE_NOTE_NAME)))
            error = check_identity(reader, (char *)data->d_buf + descriptor, note.n_descsz);
    return error;
}

static int take_code(struct reader *reader, uint64_t address, uint64_t offset, uint64_t size)
{
    if (reader->code_size && size)
        return refuse(reader, "the image has several pieces of code; link them into one");
    if (!in_file(reader, offset, size))
        return damaged(reader);
    if (address % IMAGE_ALIGNMENT)
        return refuse(reader, "the code's address is not a multiple of 4");
    if (!reader->code_size) {
        reader->code_address = address;
        reader->code_offset = offset;
        reader->code_size = size;
    }
    reader->has_code = true;
    return 0;
}

static int refuse_data(const struct reader *reader)
{
    return refuse(reader, "the image has data outside its code; pass data in buffers");
}

static int take_origins(struct reader *reader, uint64_t offset, uint64_t size)
{
    if (!in_file(reader, offset, size))
        return damaged(reader);
    reader->origins = reader->bytes + offset;
    reader->origins_size = size;
    return 0;
}

static int take_section(struct reader *reader, const GElf_Shdr *section)
{
    if (section->sh_type == IMAGE_ORIGINS_TYPE)
        return take_origins(reader, section->sh_offset, section->sh_size);
    if (section->sh_type == SHT_NOTE)
        return take_notes(reader, section->sh_offset, section->sh_size);
    if ((section->sh_type == SHT_REL || section->sh_type == SHT_RELA) && section->sh_size)
        return refuse(reader, "the image has relocations; link it first");
    if (section->sh_type == SHT_PROGBITS && (section->sh_flags & SHF_EXECINSTR))
        return take_code(reader, section->sh_addr, section->sh_offset, section->sh_size);
    return (section->sh_flags & SHF_ALLOC) && section->sh_size ? refuse_data(reader) : 0;
}

static int read_sections(struct reader *reader)
{
    GElf_Shdr header;
    int error = 0;

    for (Elf_Scn *section = NULL; !error && (section = elf_nextscn(reader->elf, section));)
        error = gelf_getshdr(section, &header) ? take_section(reader, &header) : damaged(reader);
    return error;
}

static int take_segment(struct reader *reader, const GElf_Phdr *segment)
{
    if (segment->p_type == PT_NOTE)
        return take_notes(reader, segment->p_offset, segment->p_filesz);
    if (segment->p_type != PT_LOAD)
        return 0;
    if (segment->p_flags & PF_X)
        return take_code(reader, segment->p_vaddr, segment->p_offset, segment->p_filesz);
    return segment->p_memsz ? refuse_data(reader) : 0;
}

static int read_segments(struct reader *reader, unsigned count)
{
    GElf_Phdr header;
    int error = 0;

    for (unsigned i = 0; i < count && !error; i++)
        error = gelf_getphdr(reader->elf, (int)i, &header) ? take_segment(reader, &header)
                                                           : damaged(reader);
    return error;
}

static int make_program(const struct reader *reader, size_t entry, const char *name,
                        struct pto_program **program)
{
    struct origins *origins = NULL;
    int error = reader->origins ? origins_read(reader->origins, reader->origins_size,
                                               reader->code_size, &origins)
                                : 0;

    if (error == -ENOEXEC)
        return refuse(reader, "the image's section " IMAGE_ORIGINS_NAME " is damaged");
    if (!error)
        error = program_new(reader->bytes + reader->code_offset, reader->code_size, entry, name,
                            program);
    if (error) {
        free(origins);
        return error;
    }
    (*program)->origins = origins;
    (*program)->from_image = true;
    return 0;
}

static int read_image(struct reader *reader, struct pto_program **program, const char *name)
{
    GElf_Ehdr header;
    size_t sections;

    if (!gelf_getehdr(reader->elf, &header) || elf_getshdrnum(reader->elf, &sections))
        return damaged(reader);
    if (header.e_machine != IMAGE_MACHINE)
        return pto_fail(-ENOEXEC, "%s: the ELF file is for machine %u, and PTO is %u", reader->name,
                        header.e_machine, IMAGE_MACHINE);
    if (header.e_ident[EI_ABIVERSION] != IMAGE_ABI_VERSION)
        return pto_fail(-ENOEXEC, "%s: the image's format is version %u, and this library reads %u",
                        reader->name, header.e_ident[EI_ABIVERSION], IMAGE_ABI_VERSION);
    if (header.e_shoff && !sections)
        return damaged(reader);

    int error = sections ? read_sections(reader) : read_segments(reader, header.e_phnum);
    uint64_t entry = header.e_entry - reader->code_address;

    if (error)
        return error;
    if (!reader->has_identity)
        return refuse(reader, "the image has no .note.pto.isa note to say which ISA it is for");
    if (!reader->has_code)
        return refuse(reader, "the image has no code");
    if (entry > reader->code_size)
        return refuse(reader, "the entry point is outside the code");
    return make_program(reader, entry, name, program);
}

int pto_program_from_image(const void *image, size_t size, const char *name,
                           struct pto_program **program)
{
    struct reader reader = {name ?: "the image", image, size};

    if (size > PTO_PROGRAM_MAX + PROGRAM_IMAGE_OVERHEAD)
        return program_check_size(reader.name, size);
    if (size < SELFMAG || memcmp(image, ELFMAG, SELFMAG) != 0)
        return refuse(&reader, "this is not an ELF file");
    if (size < sizeof(Elf64_Ehdr))
        return damaged(&reader);
    if (reader.bytes[EI_CLASS] != ELFCLASS64 || reader.bytes[EI_DATA] != ELFDATA2LSB)
        return refuse(&reader, "a PTO image is little-endian ELF64, and this file is not");

    /* libelf may write to the memory that it is given, and needs it aligned. */
    char *copy = malloc(size);

    if (!copy)
        return pto_fail_memory();
    elf_version(EV_CURRENT);
    reader.elf = elf_memory(memcpy(copy, image, size), size);

    int error = read_image(&reader, program, name);

    elf_end(reader.elf);
    free(copy);
    return error;
}
