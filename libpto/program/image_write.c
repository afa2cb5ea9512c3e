/* SPDX-License-Identifier: MIT */
/*
 * Writes an image: the identity note and the code, each as a section and as a segment, and the
 * program's origins as a section.
 */
#include <libelf.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libpto/error.h"
#include "libpto/program/image.h"
#include "libpto/program/program.h"

#define IDENTITY_SIZE (sizeof(IMAGE_IDENTITY) - 1)

static const struct {
    Elf64_Nhdr header;
    char name[sizeof(IMAGE_NOTE_NAME)];
    char identity[IDENTITY_SIZE + IMAGE_ALIGNMENT];
} note = {
    {sizeof(IMAGE_NOTE_NAME), IDENTITY_SIZE, IMAGE_NOTE_TYPE}, IMAGE_NOTE_NAME, IMAGE_IDENTITY};

#define NOTE_SIZE                              \
    (sizeof(note.header) + sizeof(note.name) + \
     (IDENTITY_SIZE + IMAGE_ALIGNMENT - 1) / IMAGE_ALIGNMENT * IMAGE_ALIGNMENT)

static const struct names {
    char none[1], note[sizeof(".note.pto.isa")], code[sizeof(".text")], names[sizeof(".shstrtab")];
    char origins[sizeof(IMAGE_ORIGINS_NAME)];
} names = {"", ".note.pto.isa", ".text", ".shstrtab", IMAGE_ORIGINS_NAME};

#define NAMES_SECTION 3

static Elf64_Shdr *add_section(Elf *elf, size_t name, unsigned type, const void *bytes, size_t size)
{
    Elf_Scn *section = elf_newscn(elf);
    Elf_Data *data = elf_newdata(section);
    Elf64_Shdr *header = elf64_getshdr(section);

    if (!data || !header)
        return NULL;
    data->d_buf = (void *)bytes;
    data->d_size = size;
    data->d_align = IMAGE_ALIGNMENT;
    header->sh_name = name;
    header->sh_type = type;
    return header;
}

static Elf64_Phdr segment_of(const Elf64_Shdr *section, unsigned type, unsigned flags)
{
    return (Elf64_Phdr){
        .p_type = type,
        .p_flags = flags,
        .p_offset = section->sh_offset,
        .p_filesz = section->sh_size,
        .p_memsz = type == PT_LOAD ? section->sh_size : 0,
        .p_align = IMAGE_ALIGNMENT,
    };
}

/* They are left out where they would make the image too large for a reader. */
static bool add_origins(Elf *elf, const struct pto_program *program)
{
    size_t size = program->origins ? origins_size(program->origins) : 0;

    return !size || size > PTO_PROGRAM_MAX - program->size ||
           add_section(elf, offsetof(struct names, origins), IMAGE_ORIGINS_TYPE, program->origins,
                       size);
}

/* Returns the size of the file, or -1. The code's address is 0, so an address is an offset. */
static int64_t write_image(Elf *elf, const struct pto_program *program)
{
    Elf64_Ehdr *header = elf64_newehdr(elf);
    Elf64_Phdr *segments = elf64_newphdr(elf, 2);

    if (!header || !segments)
        return -1;

    Elf64_Shdr *identity =
        add_section(elf, offsetof(struct names, note), SHT_NOTE, &note, NOTE_SIZE);
    Elf64_Shdr *code =
        add_section(elf, offsetof(struct names, code), SHT_PROGBITS, program->code, program->size);

    if (!identity || !code ||
        !add_section(elf, offsetof(struct names, names), SHT_STRTAB, &names, sizeof(names)) ||
        !add_origins(elf, program))
        return -1;
    header->e_ident[EI_DATA] = ELFDATA2LSB;
    header->e_ident[EI_ABIVERSION] = IMAGE_ABI_VERSION;
    header->e_version = EV_CURRENT;
    header->e_type = ET_EXEC;
    header->e_machine = IMAGE_MACHINE;
    header->e_entry = program->entry;
    header->e_shstrndx = NAMES_SECTION;
    code->sh_flags = SHF_ALLOC | SHF_EXECINSTR;
    if (elf_update(elf, ELF_C_NULL) < 0)
        return -1;
    segments[0] = segment_of(code, PT_LOAD, PF_R | PF_X);
    segments[1] = segment_of(identity, PT_NOTE, PF_R);
    return elf_update(elf, ELF_C_WRITE);
}

static int read_back(int fd, size_t length, void **image, size_t *size)
{
    void *bytes = malloc(length);

    if (!bytes)
        return pto_fail_memory();
    if (pread(fd, bytes, length, 0) != (ssize_t)length) {
        free(bytes);
        return pto_fail(-EIO, "cannot read the image back");
    }
    *image = bytes;
    *size = length;
    return 0;
}

int pto_program_to_image(const struct pto_program *program, void **image, size_t *size)
{
    /* libelf writes to descriptors alone. */
    int fd = memfd_create("pto-image", MFD_CLOEXEC);

    if (fd < 0)
        return pto_fail_errno("cannot make an image");
    elf_version(EV_CURRENT);

    Elf *elf = elf_begin(fd, ELF_C_WRITE, NULL);
    int64_t length = write_image(elf, program);
    int error = length < 0 ? pto_fail(-ENOMEM, "cannot make an image: %s", elf_errmsg(-1))
                           : read_back(fd, length, image, size);

    elf_end(elf);
    close(fd);
    return error;
}
