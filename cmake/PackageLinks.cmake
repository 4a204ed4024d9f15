# Run by cpack. It links the package's own prefix into /usr, under names that no other MPI has.
set(usr ${CPACK_TEMPORARY_DIRECTORY}/usr)

function(link_into_usr link original)
  get_filename_component(folder ${usr}/${link} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  file(RELATIVE_PATH relative ${folder} ${usr}/lib/strictmpi/${original})
  file(CREATE_LINK ${relative} ${usr}/${link} SYMBOLIC)
endfunction()

link_into_usr(bin/strictmpi bin/strictmpi)
link_into_usr(share/man/man1/strictmpi.1 share/man/man1/strictmpi.1)
link_into_usr(share/doc/strictmpi share/doc/strictmpi)
foreach(command mpicc mpicxx mpifort mpiexec mpirun)
  if(NOT EXISTS ${usr}/lib/strictmpi/bin/${command})
    continue()
  endif()
  link_into_usr(bin/${command}.strictmpi bin/${command})
  link_into_usr(share/man/man1/${command}.strictmpi.1 share/man/man1/${command}.1)
endforeach()

# A link would not do, since the file finds its prefix from where it is.
file(READ ${usr}/lib/strictmpi/lib/pkgconfig/strictmpi.pc description)
string(REPLACE "\${pcfiledir}/../.." /usr/lib/strictmpi description "${description}")
file(WRITE ${usr}/lib/pkgconfig/strictmpi.pc "${description}")
